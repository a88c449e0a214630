#include <fmt/format.h>

#include <iostream>

#include "report/text/table.hpp"
#include "results/audits.hpp"
#include "shared.hpp"
#include "showing.hpp"
#include "strict.hpp"
#include "workflow/running.hpp"

namespace warpsweep::cli {
namespace {

// `retry` is the number of a stored list of cases to retry, or empty.
std::string command_to_go_on(const Run& run, const Arguments& arguments, const std::string& retry) {
  std::vector<std::string> options;
  for (const std::string name : {"shard", "device", "counters", "explain", "strict", "retry"}) {
    for (const std::string& value : arguments.all(name)) {
      options.push_back("--" + name);
      if (!value.empty()) options.push_back(value);
    }
  }
  if (!retry.empty()) options.insert(options.end(), {"--resume", retry});
  return command_text("run", run.folder(), options);
}

int run(const Arguments& arguments) {
  RunRequest request{.shard = arguments.has("shard") ? parse_shard(arguments.one("shard")) : Shard{},
                     .devices = chosen_devices(arguments),
                     .retry = statuses_to_retry(arguments),
                     .resume = arguments.one("resume"),
                     .reads_counters = arguments.has("counters"),
                     .keeps_profiles = arguments.has("explain")};
  const Shard& shard = request.shard;
  if (shard.count > 1 && request.keeps_profiles)
    throw UserError("a shard does not know the winners; once all have ended, use `warpsweep run RUN --explain`");
  Workers workers;
  std::optional<Run> run = existing_run(arguments);
  if (run) request.budget = arguments.all("set");
  if (!run) run = start_run(plan_request(arguments), request.devices, request.reads_counters, workers);
  if (!run) return exit_bad_result;
  request.command_to_go_on = [&](const std::string& retry) { return command_to_go_on(*run, arguments, retry); };

  const std::optional<Results> results = finish_run(*run, request, workers, show_progress);
  if (!results) {
    const int status = finish_shard(fmt::format("shard {}/{}", shard.index, shard.count),
                                    tally_of_shard(*run, cases_of_shard(*run, shard)));
    return strict_status(arguments, status, doubts_about(run->manifest(), run->folder()));
  }
  write_table(std::cout, *results, Detail::summary);
  std::cout.flush();
  notice(fmt::format("see it again with `{}`", command_text("report", run->folder())));
  std::vector<std::string> doubts = doubts_about(*results);
  if (arguments.has("strict") && !cases_to_audit(results->contests(), results->manifest).empty())
    doubts.push_back(results->run + " lacks audits");
  return strict_status(arguments, results->is_well() ? exit_well : exit_bad_result, doubts);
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
           winners_of_option(),
           variant_option(),
           plugins_option(),
           device_option(),
           {"counters", "", "also read the hardware's counters, in a launch of their own"},
           {"explain", "", "also profile each problem's winner and baseline, for `explain` and the web page"},
           {"shard", "I/N", "run only part I, from 0, of the plan cut into N"},
           strict_option(),
           retry_option(),
           {"resume", "N", "go on with an interrupted --retry, which printed this number"}},
          run};
}

}  // namespace warpsweep::cli
