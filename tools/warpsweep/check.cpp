#include <fmt/format.h>

#include <iostream>

#include "model/json.hpp"
#include "model/text.hpp"
#include "report/layout.hpp"
#include "shared.hpp"
#include "system/host.hpp"

namespace warpsweep::cli {
namespace {

void print_counts(const Spec& spec, const Plan& plan) {
  std::cout << fmt::format("{}: {}, {}\n", printable(spec.name), counted(plan.cases.size(), "case"),
                           counted(plan.problem_count, "problem"));
  std::map<std::pair<std::string, std::string>, uint64_t> counts;
  for (const Case& which : plan.cases) ++counts[{which.problem->benchmark, which.variant}];
  std::vector<Column> columns{
      {"benchmark", Align::left, {}}, {"variant", Align::left, {}}, {"cases", Align::right, {}}};
  for (const auto& [names, count] : counts) {
    columns[0].cells.push_back(names.first);
    columns[1].cells.push_back(names.second);
    columns[2].cells.push_back(std::to_string(count));
  }
  std::cout << lay_out(columns);
}

int check(const Arguments& arguments) {
  const std::string format = arguments.choice("format", {"table", "jsonl"});
  const DeviceKind device_kind = chosen_device(arguments).value_or(DeviceChoice{}).kind;
  const Spec spec = load_spec(arguments.operands.front(), arguments.all("set"));
  const Plan plan = plan_for(spec, arguments, device_kind);
  if (!has_cases(plan)) return exit_bad_result;
  if (arguments.has("out")) {
    const Run run = create_run(arguments.one("out"), spec, plan, arguments, device_kind);
    notice(fmt::format("planned; start it with `{}`", command_text("run", run.folder())));
  }
  if (format == "jsonl") {
    for (const Case& which : plan.cases) std::cout << to_json_text(which) << '\n';
  } else {
    print_counts(spec, plan);
  }
  return exit_well;
}

}  // namespace

Command check_command() {
  return {"check",
          "SPEC",
          1,
          1,
          "Validate a spec and count its cases. Needs no GPU.",
          {{"format", "table|jsonl", "jsonl prints each planned case"},
           {"out", "DIR", "make the run folder, and run nothing"},
           set_option(),
           plugins_option(),
           device_option()},
          check};
}

}  // namespace warpsweep::cli
