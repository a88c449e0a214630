#include "spec/measure.hpp"

#include <fmt/format.h>

#include "model/record.hpp"
#include "model/text.hpp"
#include "spec/expression.hpp"
#include "spec/nodes.hpp"
#include "spec/quantities.hpp"

namespace warpsweep {
namespace {

double read_precision(const Text& value, const Text& key) {
  const auto [amount, unit] = read_quantity(value, key);
  // Bare 0.01 can only be a fraction, but 0.5 and 1 are as likely to be percentages.
  if (unit.empty() && amount < 0.1) return amount;
  if (unit != "%" || amount >= 100) value.where.fail("write `precision` as a percentage below 100, such as 0.5%");
  return amount / 100;
}

// "1.5", "1.5x" or "false".
double read_drop(const Text& value, const Text& key) {
  if (value.text.find_first_of("0123456789") == std::string::npos) return read_truth(value, key.text) ? usual_drop : 0;
  const auto [ratio, unit] = read_quantity(value, key);
  if (ratio <= 1 || (!unit.empty() && unit != "x"))
    value.where.fail("`drop` is how many times slower than the best a case must be, such as 1.5; or false");
  return ratio;
}

// The items of a list that has become one text: "a, b" or "[a, b]".
std::vector<std::string> items_in(const Text& list) {
  const bool has_brackets = list.text.starts_with('[') && list.text.ends_with(']');
  std::vector<std::string> items = split(has_brackets ? list.text.substr(1, list.text.size() - 2) : list.text, ",");
  for (std::string& item : items) item = lower(trimmed(item));
  return items;
}

AuditScope read_audit_scope(const Text& value) {
  if (const std::optional<bool> truth = truth_of(value.text)) return *truth ? AuditScope::best : AuditScope::none;
  return static_cast<AuditScope>(read_choice(value, "kind of audit", audit_scope_names));
}

std::vector<AuditPass> passes_left_out_of(const Text& list) {
  std::vector<AuditPass> left{AuditPass::inputs, AuditPass::schedules, AuditPass::bounds, AuditPass::emulator};
  for (const std::string& name : items_in(list))
    std::erase(left, static_cast<AuditPass>(read_choice({name, list.where}, "pass", audit_pass_names)));
  if (left.size() == audit_pass_names.size()) list.where.fail("`passes` names no pass; for none, write `audit: false`");
  return left;
}

// `true`, `false`, or names with commas between them.
void read_counters(Measure& measure, const Text& value) {
  measure.counters = truth_of(value.text).value_or(true);
  measure.further_counters.clear();
  if (truth_of(value.text)) return;
  measure.further_counters = items_in(value);
  for (const std::string& name : measure.further_counters) {
    if (!is_hardware_counter(name))
      value.where.fail(fmt::format("`counters` takes true, or names such as dram__bytes_read.sum, and not `{}`", name));
  }
}

// "1e-3" or "0.1%".
double read_share(const Text& value, const std::string& key, bool may_be_percentage) {
  const bool is_percentage = may_be_percentage && value.text.ends_with('%');
  const Text number{value.text.substr(0, value.text.size() - (is_percentage ? 1 : 0)), value.where};
  const double amount = to_real(evaluate_constant(parse_expression(number)), value.where, "`" + key + "`");
  if (amount < 0) value.where.fail(fmt::format("`{}` cannot be negative", key));
  return is_percentage ? amount / 100 : amount;
}

// Once `absolute` or `relative` is given, the other is 0 unless it is given too.
void set_tolerance_part(StatedTolerance& tolerance, const Text& part, const Text& value) {
  const bool is_absolute = part.text == "absolute" || part.text == "atol";
  if (part.text == "matched") {
    tolerance.matched = read_share(value, part.text, true);
    if (tolerance.matched < 0.01 || tolerance.matched > 1.0)
      value.where.fail("`matched` is the share of the elements that must pass, such as 99% or 0.99");
  } else if (is_absolute || part.text == "relative" || part.text == "rtol") {
    Tolerance& limits = tolerance.limits ? *tolerance.limits : tolerance.limits.emplace();
    (is_absolute ? limits.absolute : limits.relative) = read_share(value, part.text, !is_absolute);
  } else {
    part.where.fail(fmt::format("unknown key `{}` in `tolerance`; {}", part.text,
                                suggest(part.text, {"absolute", "relative", "matched", "atol", "rtol"})));
  }
}

}  // namespace

StatedTolerance read_tolerance(const YamlNode& node) {
  if (node.kind != YamlNode::Kind::mapping || node.children.empty())
    node.value.where.fail("`tolerance` must be a mapping such as {absolute: 1e-5, relative: 1e-4}");
  for (const auto& [name, other] : {std::pair{"absolute", "atol"}, {"relative", "rtol"}}) {
    if (const YamlNode* second = node.find(other); second != nullptr && node.find(name) != nullptr)
      second->key.where.fail(fmt::format("`{}` is another spelling of `{}`; give only one", other, name));
  }
  StatedTolerance tolerance;
  for (const YamlNode& part : node.children) {
    if (part.kind != YamlNode::Kind::scalar) part.value.where.fail(fmt::format("`{}` needs one number", part.key.text));
    set_tolerance_part(tolerance, part.key, {std::string(trimmed(part.value.text)), part.value.where});
  }
  return tolerance;
}

void set_measure(Measure& measure, const Text& key, const Text& value) {
  constexpr std::string_view tolerance_prefix = "tolerance.";
  if (key.text == "tolerance") {
    measure.tolerance = read_tolerance(parse_yaml(value.text, value.where));
  } else if (key.text.starts_with(tolerance_prefix)) {
    set_tolerance_part(measure.tolerance, {key.text.substr(tolerance_prefix.size()), key.where}, value);
  } else if (key.text == "cache") {
    measure.cache = static_cast<Cache>(read_choice(value, "cache state", cache_names));
  } else if (key.text == "timer") {
    measure.timer = static_cast<TimerKind>(read_choice(value, "timer", timer_names));
  } else if (key.text == "precision") {
    measure.precision = read_precision(value, key);
  } else if (key.text == "budget") {
    measure.budget = read_seconds(value, key);
  } else if (key.text == "timeout") {
    measure.timeout = read_seconds(value, key);
  } else if (key.text == "drop") {
    measure.drop = read_drop(value, key);
  } else if (key.text == "playoff") {
    measure.skips_playoff = !read_truth(value, key.text);
  } else if (key.text == "audit") {
    measure.audit = read_audit_scope(value);
  } else if (key.text == "passes") {
    measure.skipped_passes = passes_left_out_of(value);
  } else if (key.text == "energy") {
    measure.energy = read_truth(value, key.text);
  } else if (key.text == "counters") {
    read_counters(measure, value);
  } else if (key.text == "seed") {
    const int64_t seed = read_integer(value, "`seed`");
    if (seed < 0) value.where.fail("`seed` cannot be negative");
    measure.seed = static_cast<uint64_t>(seed);
  } else {
    key.where.fail(
        fmt::format("unknown key `{}` in `measure`; {}", key.text,
                    suggest(key.text, {"cache", "timer", "precision", "budget", "timeout", "seed", "tolerance", "drop",
                                       "playoff", "audit", "passes", "energy", "counters"})));
  }
}

}  // namespace warpsweep
