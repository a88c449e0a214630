#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <iostream>
#include <sstream>

#include "model/text.hpp"
#include "report/progress.hpp"
#include "report/ranking.hpp"
#include "report/table.hpp"
#include "runner/supervisor.hpp"
#include "shared.hpp"
#include "store/records.hpp"
#include "system/signals.hpp"

namespace warpsweep::cli {
namespace {

std::vector<Status> statuses_to_retry(const Arguments& arguments) {
  const std::vector<std::string> names(status_names.begin(), status_names.end());
  std::vector<Status> statuses;
  std::istringstream list(join(arguments.all("retry"), ","));
  for (std::string word; std::getline(list, word, ',');) {
    const auto found = std::ranges::find(names, lower(trimmed(word)));
    if (found == names.end())
      throw UserError(fmt::format("--retry does not take `{}`; {}", word, suggest(word, names)));
    statuses.push_back(static_cast<Status>(found - names.begin()));
  }
  return statuses;
}

// 0 when stderr is a log.
size_t terminal_width() {
  winsize size{};
  if (environment("TERM") == "dumb" || ioctl(STDERR_FILENO, TIOCGWINSZ, &size) != 0) return 0;
  return size.ws_col > 0 ? size.ws_col : 80;
}

Run reopen(const Arguments& arguments) {
  Run run = Run::open(arguments.operands.front());
  for (const char* option : {"out", "set", "plugins"}) {
    if (arguments.has(option))
      throw UserError(fmt::format("a run's plan is frozen, so --{} goes only with a spec", option));
  }
  return run;
}

// A job that was given no working GPU should fail, not fill a run with emulated cases.
DeviceKind start_any_device(std::optional<Worker>& worker) {
  try {
    return worker.emplace(DeviceChoice{}).device().kind;
  } catch (const NoDevice& error) {
    if (!slurm_job().empty())
      throw NoDevice(std::string(error.what()) + "; ask Slurm for a GPU, or pass --device emulator");
    notice(std::string(error.what()) + "; using the emulator, which verifies and counts but gives no times");
    return worker.emplace(DeviceChoice{DeviceKind::emulator}).device().kind;
  }
}

// No folder is made unless the device starts.
std::optional<Run> plan_anew(const Arguments& arguments, std::optional<Worker>& worker) {
  if (arguments.has("retry")) throw UserError("--retry goes with a run's folder, and a spec starts a new run");
  const std::optional<DeviceChoice> choice = chosen_device(arguments);
  const Spec spec = load_spec(arguments.operands.front(), arguments.all("set"));
  if (arguments.has("out")) Run::require_vacant(arguments.one("out"));
  if (choice) worker.emplace(*choice);
  const DeviceKind kind = choice ? choice->kind : start_any_device(worker);
  const Plan plan = plan_for(spec, arguments, kind);
  if (!has_cases(plan)) return {};
  worker->device();
  return create_run(arguments.one("out"), spec, plan, arguments, kind);
}

void work_through(const Run& run, const Selection& selection, const DeviceChoice& choice,
                  std::optional<Worker>& worker) {
  std::optional<Progress> progress;
  const auto began = [&](uint64_t count) {
    notice(count == 0 ? "no case is left to run"
                      : fmt::format("running {} on {}, into {}", counted(count, "case"), worker->device().name,
                                    run.folder().string()));
    progress.emplace(std::cerr, terminal_width(), count);
  };
  try {
    supervise(run, selection, [&]() -> Worker& { return worker ? *worker : worker.emplace(choice); },
              {began, [&](const Case& which) { progress->running(which); },
               [&](const Record& record) { progress->finished(record); }});
  } catch (const Interrupted&) {
    progress.reset();
    notice(fmt::format("stopped; go on with `{}`", command_text("run", run.folder())));
    throw;
  }
}

// A shard answers for its own cases only, and may well have nothing but skipped ones.
int finish_shard(const Run& run, const Shard& shard) {
  const Standings standings = read_standings(run);
  Tally tally;
  run.for_each_case([&](const Case& which, uint64_t position) {
    if (shard.holds(position, run.manifest().case_count)) tally.add(standings.at(which.id).status);
  });
  std::cout << fmt::format("shard {}/{}, {}\n", shard.index, shard.count, to_text(tally));
  return tally.faults() == 0 ? exit_well : exit_bad_result;
}

int run(const Arguments& arguments) {
  const Selection selection{arguments.has("shard") ? parse_shard(arguments.one("shard")) : Shard{},
                            statuses_to_retry(arguments)};
  std::optional<Worker> worker;
  const std::optional<Run> run =
      std::filesystem::is_directory(arguments.operands.front()) ? reopen(arguments) : plan_anew(arguments, worker);
  if (!run) return exit_bad_result;
  work_through(*run, selection, device_for(*run, arguments), worker);
  if (selection.shard.count > 1) return finish_shard(*run, selection.shard);

  const Results results = read_results(*run);
  write_table(std::cout, results, Detail::summary);
  std::cout.flush();
  notice(fmt::format("see it again with `{}`", command_text("report", run->folder())));
  return results.is_well() ? exit_well : exit_bad_result;
}

}  // namespace

Command run_command() {
  return {"run",
          "SPEC|RUN",
          1,
          1,
          "Verify and time each case of a spec, or those that a run still lacks.",
          {{"out", "DIR", "the new run's folder; by default results/NAME-TIME"},
           set_option(),
           plugins_option(),
           device_option(),
           {"shard", "I/N", "run only part I, from 0, of the plan cut into N"},
           {"retry", "STATUS,...", "also run again the cases that ended so: timeout,failed", true}},
          run};
}

}  // namespace warpsweep::cli
