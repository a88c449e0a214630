#include <iostream>
#include <utility>

#include "case_choice.hpp"
#include "planning.hpp"
#include "profiling.hpp"
#include "report/text/explanation.hpp"
#include "report/text/side_by_side.hpp"
#include "results/tally.hpp"
#include "schedule/list_scheduler.hpp"
#include "schedule/search_scheduler.hpp"
#include "schedule/supervisor.hpp"
#include "shared.hpp"
#include "store/index.hpp"
#include "system/files.hpp"

namespace warpsweep::cli {
namespace {

// One case, or two that stand side by side.
using Subject = std::vector<const Summary*>;

std::vector<Subject> pairs_chosen(const Races& races, const CaseChoice& a, const CaseChoice& b) {
  if (a.single() != nullptr && b.single() != nullptr) return {{a.single(), b.single()}};
  std::vector<Subject> pairs;
  for (const Race& race : races) {
    if (a.in(race) != nullptr && b.in(race) != nullptr) pairs.push_back({a.in(race), b.in(race)});
  }
  if (pairs.empty()) throw UserError("no problem has both those cases; give two ids to set any two side by side");
  return pairs;
}

// With no CASE, a GPU's run has too many to profile them all.
std::vector<Subject> subjects_of(const Run& run, const RecordIndex& records, const std::vector<std::string>& operands) {
  const Races races = rank(records, run.manifest());
  if (operands.size() == 3) return pairs_chosen(races, {run, races, operands[1]}, {run, races, operands[2]});
  std::vector<Subject> subjects;
  if (operands.size() == 2) {
    const CaseChoice choice(run, races, operands[1]);
    for (const Race& race : races) {
      if (const Summary* summary = choice.in(race)) subjects.push_back({summary});
    }
    return subjects;
  }
  if (run.manifest().device_kind == DeviceKind::cuda) {
    for (const Summary* summary : leading_cases(races)) subjects.push_back({summary});
  }
  if (!subjects.empty()) return subjects;
  for (const Summary& summary : records.summaries()) subjects.push_back({&summary});
  return subjects;
}

int explain_stored(const Run& run, const Arguments& arguments) {
  if (arguments.has("set")) throw UserError("a run's plan is frozen, so --set goes only with a spec");
  const Devices devices = devices_for(run, arguments);
  const std::shared_ptr<const RecordIndex> index = read_index(run);
  const std::vector<Subject> subjects = subjects_of(run, *index, arguments.operands);
  if (subjects.empty()) notice("there is no record to explain yet");
  const KeptSources kept_sources = kept_sources_of(run);
  Tally tally;
  bool is_first = true, are_all_profiled = true;
  const auto start_paragraph = [&]() -> std::ostream& {
    return std::cout << (std::exchange(is_first, false) ? "" : "\n");
  };
  for (const Subject& subject : subjects) {
    std::vector<Record> records;
    for (const Summary* summary : subject) {
      tally.add(summary->status);
      Record record = summary->read();
      const bool is_profiled = add_profile(run, devices, record);
      are_all_profiled &= is_profiled;
      if (is_profiled) records.push_back(std::move(record));
    }
    if (std::ranges::count(records, Status::ok, [](const Record& one) { return one.outcome.status; }) == 2) {
      write_side_by_side(start_paragraph(), records[0], records[1], kept_sources);
    } else {
      for (const Record& record : records) write_explanation(start_paragraph(), record, kept_sources);
    }
    if (!std::cout.flush()) fail_to("write", "the output");
  }
  return tally.is_well() && are_all_profiled ? exit_well : exit_bad_result;
}

int explain(const Arguments& arguments) {
  if (const std::optional<Run> run = existing_run(arguments)) return explain_stored(*run, arguments);
  if (arguments.operands.size() > 1 && std::filesystem::exists(arguments.operands.front()))
    throw UserError("a case goes with a run's folder; narrow a spec with --set AXIS=VALUES");
  if (chosen_devices(arguments).kind == DeviceKind::cuda)
    throw UserError("a spec is explained on the emulator; for a GPU, `run` it and then explain the run's folder");
  const DeviceChoice emulator{DeviceKind::emulator};
  const Spec spec = load_spec(arguments.operands.front(), arguments.all("set"));
  const Plan plan = plan_for(spec, arguments, emulator.kind, Unbuildable::is_left_to_the_run);
  if (!has_cases(plan)) return exit_bad_result;
  const TemporaryFolder folder;
  const Run run = create_run(folder.path(), spec, plan, arguments, emulator.kind);

  Workers workers;
  workers.emplace_back(emulator);
  Tally tally;
  bool is_first = true;
  const auto finished = [&](const Record& record) {
    tally.add(record.outcome.status);
    if (!std::exchange(is_first, false)) std::cout << '\n';
    write_explanation(std::cout, record);
    if (!std::cout.flush()) fail_to("write", "the output");
  };
  if (plan.search) {
    SearchScheduler scheduler(run, *plan.search, {}, {});
    scheduler.set_workers(models_of(workers));
    supervise(run, scheduler, workers, {.finished = finished});
  } else {
    ListScheduler scheduler(run, pending_cases(run, {}), models_of(workers));
    supervise(run, scheduler, workers, {.finished = finished});
  }
  return tally.is_well() ? exit_well : exit_bad_result;
}

}  // namespace

Command explain_command() {
  return {"explain",
          "SPEC|RUN [CASE [CASE]]",
          1,
          3,
          "Say why cases are slow, by source line. CASE is an id, a variant, best or baseline. A spec needs no GPU.",
          {set_option(), plugins_option(), device_option()},
          explain};
}

}  // namespace warpsweep::cli
