#include "sweeping.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <iostream>

#include "model/text.hpp"
#include "report/text/progress.hpp"
#include "results/tally.hpp"
#include "schedule/list_scheduler.hpp"
#include "schedule/search_scheduler.hpp"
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

WorkDone supervise_with_progress(const Run& run, Scheduler& scheduler, Workers& workers) {
  const OutliveClosedPipes progress_may_go_unread;
  const std::optional<uint64_t> total = scheduler.cases_left();
  const std::string what =
      !total ? "searching" : (run.manifest().search ? "searching with up to " : "running ") + counted(*total, "case");
  notice(fmt::format("{} on {}, into {}", what, devices_text(workers), run.folder().string()));
  Progress progress(std::cerr, terminal_width(), total, run.manifest().objective());
  const auto running = [&](const Case& which) {
    if (const std::optional<uint64_t> left = scheduler.cases_left()) progress.set_cases_left(*left);
    progress.running(which);
  };
  const uint64_t finished =
      supervise(run, scheduler, workers,
                {running, std::bind_front(&Progress::building, &progress),
                 std::bind_front(&Progress::leading, &progress), std::bind_front(&Progress::finished, &progress)});
  return {finished, scheduler.is_done()};
}

}  // namespace

WorkDone work_through(const Run& run, const PendingCases& pending, Shard shard, const Devices& devices,
                      Workers& workers) {
  std::optional<SearchScheduler> searcher;
  if (const std::optional<Search>& search = run.manifest().search) searcher.emplace(run, *search, shard, pending);
  if (searcher ? searcher->is_done() : pending.empty()) {
    notice("no case is left to run");
    return {};
  }
  if (workers.empty()) start_workers(devices, workers);
  if (searcher) {
    searcher->set_workers(models_of(workers));
    return supervise_with_progress(run, *searcher, workers);
  }
  ListScheduler scheduler(run, pending, models_of(workers));
  return supervise_with_progress(run, scheduler, workers);
}

PendingCases cases_of_shard(const Run& run, const Shard& shard) {
  PendingCases all;
  run.for_each_case([&](const Case& which, uint64_t position) {
    if (run.manifest().search || shard.holds(position, run.manifest().case_count)) all.push_back({position, which.id});
  });
  return all;
}

int finish_shard(const Run& run, const std::string& name, const PendingCases& pending) {
  const AttemptStatuses statuses = statuses_of(run, pending);
  Tally tally;
  for (const PendingCase& item : pending) tally.add(statuses.at(item.id).status);
  std::cout << fmt::format("{}, {}\n", name, to_text(tally));
  return tally.faults() == 0 ? exit_well : exit_bad_result;
}

}  // namespace warpsweep::cli
