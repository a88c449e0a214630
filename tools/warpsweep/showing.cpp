#include "showing.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <iostream>

#include "command.hpp"
#include "model/text.hpp"
#include "report/text/progress.hpp"
#include "system/signals.hpp"

namespace warpsweep::cli {
namespace {

// 0 when stderr is a log or a dumb terminal.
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

Observer show_progress(const Run& run, const Scheduler& scheduler, Workers& workers) {
  const auto progress_may_go_unread = std::make_shared<OutliveClosedPipes>();
  const std::optional<uint64_t> total = scheduler.cases_left();
  const std::string what =
      !total ? "searching" : (run.manifest().search ? "searching with up to " : "running ") + counted(*total, "case");
  notice(fmt::format("{} on {}, into {}", what, devices_text(workers), run.folder().string()));
  const auto progress = std::make_shared<Progress>(std::cerr, terminal_width(), total, run.manifest().objective());
  const auto running = [&scheduler, progress, progress_may_go_unread](const Case& which) {
    if (const std::optional<uint64_t> left = scheduler.cases_left()) progress->set_cases_left(*left);
    progress->running(which);
  };
  return {running, std::bind_front(&Progress::building, progress), std::bind_front(&Progress::leading, progress),
          std::bind_front(&Progress::finished, progress)};
}

int finish_shard(const std::string& name, const Tally& tally) {
  std::cout << fmt::format("{}, {}\n", name, to_text(tally));
  return tally.faults() == 0 ? exit_well : exit_bad_result;
}

}  // namespace warpsweep::cli
