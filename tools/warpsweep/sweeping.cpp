#include "sweeping.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <iostream>

#include "model/text.hpp"
#include "report/progress.hpp"
#include "report/tally.hpp"
#include "runner/list_scheduler.hpp"
#include "system/signals.hpp"

namespace warpsweep::cli {
namespace {

// 0 when stderr is a log.
size_t terminal_width() {
  winsize size{};
  if (environment("TERM") == "dumb" || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return 0;
  return size.ws_col > 0 ? size.ws_col : 80;
}

// "2 x NVIDIA H100".
std::string devices_text(Workers& workers) {
  std::map<std::string, size_t> counts;
  for (Worker& worker : workers) ++counts[worker.device().name];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [name, count] : counts) parts.push_back(count == 1 ? name : fmt::format("{} x {}", count, name));
  return join(parts, " and ");
}

}  // namespace

uint64_t work_through(const Run& run, const PendingCases& pending, const Devices& devices, Workers& workers) {
  if (pending.empty()) {
    notice("no case is left to run");
    return 0;
  }
  const OutliveClosedPipes progress_may_go_unread;
  if (workers.empty()) start_workers(devices, workers);
  notice(fmt::format("running {} on {}, into {}", counted(pending.size(), "case"), devices_text(workers),
                     run.folder().string()));
  Progress progress(std::cerr, terminal_width(), pending.size());
  ListScheduler scheduler(run, pending, models_of(workers));
  return supervise(run, scheduler, workers,
                   {[&](const Case& which) { progress.running(which); },
                    [&](size_t running, uint64_t ended) { progress.building(running, ended); },
                    [&](const Record& record) { progress.finished(record); }});
}

int finish_shard(const Run& run, const std::string& name, const PendingCases& pending) {
  const AttemptStatuses statuses = statuses_of(run, pending);
  Tally tally;
  for (const PendingCase& item : pending) tally.add(statuses.at(item.id).status);
  std::cout << fmt::format("{}, {}\n", name, to_text(tally));
  return tally.faults() == 0 ? exit_well : exit_bad_result;
}

}  // namespace warpsweep::cli
