#include "report/text/catalog.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "report/text/layout.hpp"

namespace warpsweep {
namespace {

std::string heading(const Benchmark& benchmark) {
  return printable(benchmark.name + (benchmark.help.empty() ? "" : ": " + benchmark.help));
}

// A bound that is only the edge of the field's C++ type tells a reader nothing.
bool is_telling(const std::optional<Value>& bound) {
  return bound && std::visit(
                      [](const auto& held) {
                        if constexpr (std::is_arithmetic_v<std::decay_t<decltype(held)>>)
                          return std::abs(static_cast<double>(held)) < 1e18;
                        return false;
                      },
                      *bound);
}

std::string allowed_values(const Parameter& parameter) {
  if (parameter.is_file) return "a .npy or .safetensors file";
  if (!parameter.choices.empty()) return join(choice_texts(parameter), ", ");
  std::string text = std::holds_alternative<int64_t>(parameter.preset) ? "integer" : "real";
  if (is_telling(parameter.min)) text += " from " + to_text(*parameter.min);
  if (is_telling(parameter.max)) text += " up to " + to_text(*parameter.max);
  return text;
}

std::string launch_text(const Variant& variant) {
  if (variant.launch_kind == LaunchKind::own) return "its own shape";
  return fmt::format("{}, block {}", variant.launch_kind == LaunchKind::any ? "any grid" : "covering grid",
                     to_text(variant.block));
}

std::string traits_text(const Variant& variant) {
  std::vector<std::string> traits;
  if (variant.role == Role::yardstick) traits.emplace_back("yardstick");
  if (variant.is_reference) traits.emplace_back("the reference");
  if (variant.gpu_only) traits.emplace_back("GPU only");
  if (variant.waits_on_host) traits.emplace_back("waits on the host");
  return join(traits, ", ");
}

void write_rows(std::ostream& out, const std::vector<std::string>& headings,
                const std::vector<std::vector<std::string>>& rows) {
  if (rows.empty()) return;
  std::vector<Column> columns;
  for (size_t i = 0; i < headings.size(); ++i) {
    columns.push_back({headings[i], Align::left, {}});
    for (const auto& row : rows) columns.back().cells.push_back(row[i]);
  }
  out << '\n' << lay_out(columns);
}

}  // namespace

void write_overview(std::ostream& out, const Plugin& plugin) {
  out << printable(fmt::format("{} ({})", plugin.name, plugin.file)) << '\n';
  for (const Benchmark& benchmark : plugin.benchmarks) {
    out << "  " << heading(benchmark) << '\n';
    if (!benchmark.params.empty()) out << "    parameters: " << join(names_of(benchmark.params), ", ") << '\n';
    const std::vector<std::string> variants = transformed(benchmark.variants, [&](const Variant& variant) {
      return variant.name + (variant.knobs.empty() ? "" : "(" + join(names_of(variant.knobs), ", ") + ")");
    });
    out << "    variants: " << join(variants, ", ") << '\n';
  }
}

void write_details(std::ostream& out, const Plugin& plugin, const Benchmark& benchmark) {
  out << heading(benchmark) << "\n  from " << printable(plugin.file) << '\n';
  if (benchmark.task != benchmark.name) out << "  races " << benchmark.task << '\n';
  std::vector<std::vector<std::string>> params, variants, knobs, metrics;
  for (const Parameter& param : benchmark.params)
    params.push_back({param.name, to_text(param.preset), allowed_values(param), param.help});
  for (const Variant& variant : benchmark.variants) {
    variants.push_back({variant.name, launch_text(variant), traits_text(variant), variant.help});
    for (const Parameter& knob : variant.knobs) {
      knobs.push_back({knob.name, variant.name, to_text(knob.preset), allowed_values(knob), knob.help});
    }
  }
  for (const MetricDescription& metric : benchmark.metrics) metrics.push_back({metric.name, metric.help});
  write_rows(out, {"parameter", "default", "takes", ""}, params);
  write_rows(out, {"variant", "launch", "", ""}, variants);
  write_rows(out, {"knob", "of", "default", "takes", ""}, knobs);
  write_rows(out, {"metric", ""}, metrics);
}

}  // namespace warpsweep
