#include <fmt/format.h>

#include <iostream>

#include "shared.hpp"
#include "spec/expression.hpp"
#include "system/host.hpp"
#include "system/program.hpp"
#include "workflow/submitting.hpp"

namespace warpsweep::cli {
namespace {

std::optional<uint64_t> asked_shards(const Arguments& arguments) {
  if (!arguments.has("shards")) return {};
  const Location where{"--shards " + arguments.one("shards")};
  const int64_t count = read_integer({arguments.one("shards"), where}, "it");
  if (count < 1) where.fail("it must be at least 1");
  return count;
}

void print_submission(const Submitted& submitted) {
  if (submitted.what.empty()) return notice("no case is left to run");
  if (!submitted.job) {
    notice(fmt::format("this would submit {}; nothing was made or submitted", submitted.what));
    std::cout << shell_line(submitted.command) << '\n';
    return;
  }
  std::cout << fmt::format("job {}: {}\n", submitted.job->id, submitted.what);
  if (submitted.cancels_preempted_tasks)
    notice("this cluster cancels a preempted task, and does not requeue it; submit the run again for what it leaves");
  notice(fmt::format("follow it with `{}`", command_text("status", submitted.folder)));
}

int submit(const Arguments& arguments) {
  SubmitRequest request{.devices = chosen_devices(arguments),
                        .sbatch_options = arguments.passed_on,
                        .shards = asked_shards(arguments),
                        .retry = statuses_to_retry(arguments),
                        .is_dry_run = arguments.has("dry-run")};
  if (arguments.has("device")) request.task_options = {"--device", arguments.one("device")};
  const std::optional<Run> run = existing_run(arguments);
  if (run) request.budget = arguments.all("set");
  const std::optional<Submitted> submitted =
      run ? submit_run(*run, request) : submit_spec(plan_request(arguments), request);
  if (submitted) print_submission(*submitted);
  return submitted ? exit_well : exit_bad_result;
}

}  // namespace

Command submit_command() {
  return {"submit",
          "SPEC|RUN",
          1,
          1,
          "Send a spec's cases, or those that a run still lacks, to Slurm as one job array.",
          {{"out", "DIR", "the new run's folder, which the nodes must see; by default results/NAME-TIME"},
           set_option(),
           winners_of_option(),
           variant_option(),
           plugins_option(),
           device_option(),
           {"shards", "N", "the number of tasks; by default one for each 1000 cases, up to 64"},
           retry_option(),
           {"dry-run", "", "print the sbatch command, and make nothing"}},
          submit,
          "SBATCH-OPTIONS"};
}

}  // namespace warpsweep::cli
