#include "model/case.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.hpp"

namespace warpsweep {
namespace {

std::vector<std::string> assignments(const Settings& settings) {
  return transformed(settings, [](const Setting& setting) { return setting.name + "=" + to_text(setting.value); });
}

}  // namespace

std::string to_text(const Value& value) {
  return std::visit([](const auto& held) { return fmt::format("{}", held); }, value);
}

Settings users_parameters(Settings parameters) {
  std::erase_if(parameters, [](const Setting& parameter) { return parameter.name == "data.hash"; });
  return parameters;
}

std::string to_text(const Settings& settings) {
  std::vector<std::string> parts = assignments(settings);
  std::ranges::transform(parts, parts.begin(), short_name);
  return join(parts, " ");
}

std::string canonical_text(const Settings& settings) {
  Settings sorted = settings;
  std::ranges::sort(sorted, {}, &Setting::name);
  return join(assignments(sorted), ",");
}

std::string to_text(const Dim3& shape) {
  if (shape.z != 1) return fmt::format("{}x{}x{}", shape.x, shape.y, shape.z);
  return shape.y != 1 ? fmt::format("{}x{}", shape.x, shape.y) : fmt::format("{}", shape.x);
}

std::string canonical_text(const Case& which) {
  const Launch launch = which.launch.value_or(Launch{});
  return fmt::format("{}|{}|{}|{}|{}|{}", which.problem->benchmark, canonical_text(which.problem->params),
                     which.variant, canonical_text(which.knobs), launch.grid, launch.block);
}

std::string key_of(const Problem& problem) { return lower(problem.benchmark + "|" + canonical_text(problem.params)); }

std::string problem_label(const Problem& problem) {
  return problem.params.empty() ? problem.benchmark : problem.benchmark + " " + to_text(problem.params);
}

std::string variant_label(const Case& which) {
  std::string label = which.variant;
  if (!which.knobs.empty()) label += " " + to_text(which.knobs);
  if (which.launch) label += " block=" + which.launch->block;
  if (which.launch && which.launch->grid != "auto") label += " grid=" + which.launch->grid;
  return label;
}

std::string full_label(const Case& which) { return problem_label(*which.problem) + " " + variant_label(which); }

}  // namespace warpsweep
