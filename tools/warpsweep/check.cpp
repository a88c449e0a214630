#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iostream>
#include <set>

#include "model/json.hpp"
#include "model/text.hpp"
#include "report/text/layout.hpp"
#include "shared.hpp"
#include "system/host.hpp"
#include "verify/shape.hpp"
#include "workflow/devices.hpp"
#include "workflow/planning.hpp"

namespace warpsweep::cli {
namespace {

void print_counts(const Spec& spec, const Plan& plan) {
  std::cout << fmt::format("{}: {}, {}\n", printable(spec.name), counted(plan.cases.size(), "case"),
                           counted(plan.problem_count, "problem"));
  std::map<std::pair<std::string, std::string>, uint64_t> counts;
  for (const Case& which : plan.cases) ++counts[{which.problem->benchmark, which.variant}];
  std::vector<Column> columns{
      {"benchmark", Align::left, {}}, {"variant", Align::left, {}}, {"cases", Align::right, {}}};
  for (const auto& [names, count] : counts) add_row(columns, {names.first, names.second, std::to_string(count)});
  std::cout << lay_out(columns);
}

std::string budget_text(const Search& search) {
  std::vector<std::string> limits;
  if (search.cases > 0) limits.push_back(counted(search.cases, "case"));
  if (search.seconds > 0) limits.push_back(fmt::format("{:g} s", search.seconds));
  return join(limits, " or ") + (search.problems > 1 ? " for each of " : " for ") + counted(search.problems, "problem");
}

void print_sizes(const Spec& spec, const Plan& plan, const Search& search) {
  std::vector<Column> columns{{"benchmark", Align::left, {}},
                              {"variant", Align::left, {}},
                              {"combinations", Align::right, {}},
                              {"legal", Align::right, {}}};
  SpaceSize total;
  for (const auto& [names, size] : plan.sizes) {
    total += size;
    add_row(columns, {names.first, names.second, count_text(size.combinations), legal_text(size)});
  }
  std::cout << fmt::format("{}: a search of {}; {} combinations, of which {} are legal\n", printable(spec.name),
                           budget_text(search), count_text(total.combinations), legal_text(total))
            << lay_out(columns);
}

void warn_of_unplanned(const Spec& spec, const Plan& plan) {
  const auto is_planned = [&](const Text& baseline) {
    return std::ranges::any_of(plan.cases, [&](const Case& which) { return same_name(which.variant, baseline.text); });
  };
  if (!spec.baselines.empty() && std::ranges::none_of(spec.baselines, is_planned))
    notice("the baseline is not among the variants that are swept");
  if (spec.claims.empty() || plan.search) return;
  const Manifest manifest{.claims = transformed(spec.claims, &Text::text), .plugins = plan.plugins};
  for (const JudgedClaim& claim : judge_claims(manifest, HeldRecords({}, {plan.cases.begin(), plan.cases.end()}))) {
    if (std::ranges::all_of(claim.judgements, [](const Judgement& one) { return one.ruling.is_unplanned; }))
      notice(
          printable(fmt::format("`{}` can never be judged: {}", claim.text, claim.judgements.front().ruling.grounds)));
  }
}

// Every GPU so far allows 1024 threads in a block, so the check needs no device.
void warn_of_large_blocks(const Plan& plan) {
  constexpr double most_threads = 1024;
  std::set<std::string> blocks;
  for (const Case& which : plan.cases) {
    if (which.launch) blocks.insert(which.launch->block);
  }
  std::erase_if(blocks, [](const std::string& block) { return read_shape(block, 0).volume() <= most_threads; });
  if (blocks.empty()) return;
  notice(fmt::format(
      "a block has at most 1024 threads, so cases with {}{} will be skipped; `where: block <= 1024` leaves them out",
      *blocks.begin(), blocks.size() > 1 ? " or " + counted(blocks.size() - 1, "other block") : ""));
}

// Warns of `block: [32, 8]` where `block: 32x8` was probably meant. The clue is a list that never grows: sweeps of
// sizes count up, and a shape is seldom taller than it is wide.
void warn_of_sides_in_a_list(const Axis& axis) {
  constexpr int warp_size = 32;
  std::vector<int> sides;
  for (const auto& item : axis.items) {
    const auto* text = std::get_if<Text>(&item);
    if (text == nullptr || text->text.empty() || text->text.size() > 4 ||
        text->text.find_first_not_of("0123456789") != std::string::npos)
      return;
    sides.push_back(std::stoi(text->text));
  }
  if (axis.name != "block" || sides.size() < 2 || sides.size() > 3) return;
  const bool never_grows = std::ranges::is_sorted(sides, std::greater{});
  if (never_grows && (sides.back() < warp_size || sides[0] == sides[1])) {
    notice(fmt::format("`block: [{}]` is {} blocks, each of one side; for one shape, write `block: {}`",
                       fmt::join(sides, ", "), sides.size(), fmt::join(sides, "x")));
  }
}

int check(const Arguments& arguments) {
  const std::string format = arguments.choice("format", {"table", "jsonl"});
  const DeviceKind device_kind = chosen_devices(arguments).kind.value_or(DeviceKind::cuda);
  const PlanRequest request = plan_request(arguments);
  const Spec spec = request.load_spec();
  if (spec.search && !arguments.has("winners-of") && format == "jsonl")
    throw UserError("a search chooses its cases as it goes, so there are none to list");
  const Plan plan = plan_for(spec, request, device_kind, Unbuildable::is_an_error);
  if (!has_cases(plan)) return exit_bad_result;
  warn_of_unplanned(spec, plan);
  warn_of_large_blocks(plan);
  for (const Sweep& sweep : spec.sweeps) std::ranges::for_each(sweep.axes, warn_of_sides_in_a_list);
  std::ranges::for_each(spec.overrides, warn_of_sides_in_a_list);
  if (arguments.has("out")) {
    const Run run = create_run(spec, plan, request, device_kind);
    notice(fmt::format("planned; start it with `{}`", command_text("run", run.folder())));
  }
  if (format == "jsonl") {
    for (const Case& which : plan.cases) std::cout << to_json_text(which) << '\n';
  } else if (plan.search) {
    print_sizes(spec, plan, *plan.search);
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
          "Validate a spec, compile one case of each variant, and count the cases. Needs no GPU.",
          {{"format", "table|jsonl", "jsonl prints each planned case"},
           {"out", "DIR", "make the run folder, and run nothing"},
           set_option(),
           winners_of_option(),
           variant_option(),
           plugins_option(),
           device_option()},
          check};
}

}  // namespace warpsweep::cli
