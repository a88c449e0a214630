#include "plan/sweeps.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.hpp"
#include "plan/claim.hpp"
#include "plan/names.hpp"

namespace warpsweep {
namespace {

const Benchmark* benchmark_of(const Sweep& sweep, const std::vector<Plugin>& plugins) {
  const Text& name = sweep.benchmark;
  const Benchmark* benchmark = find_benchmark(plugins, name.text).benchmark;
  if (benchmark == nullptr) {
    name.where.fail(fmt::format(
        "no plugin offers the benchmark `{}`; {} (your own must be built, and its folder named in `plugins:`)",
        name.text, suggest(name.text, benchmark_names(plugins))));
  }
  return benchmark;
}

void require_axes(const std::vector<Axis>& axes, const std::vector<const Benchmark*>& benchmarks) {
  std::vector<std::string> known;
  for (const Benchmark* benchmark : benchmarks) {
    for (const std::string& name : axis_names(*benchmark)) {
      if (!contains(known, name)) known.push_back(name);
    }
  }
  for (const Axis& axis : axes) {
    if (contains(known, axis.name)) continue;
    if (is_macro(axis.name))
      axis.where.fail("a macro needs source to build: a `benchmark` with a `source`, or a .cu file in `plugins`");
    const bool looks_like_macro = axis.spelling != axis.name;
    axis.where.fail(fmt::format("unknown axis `{}`; {}{}", axis.spelling, suggest(axis.name, known),
                                looks_like_macro ? " (a macro goes under `define`)" : ""));
  }
}

void require_variants(const std::vector<Text>& names, const std::vector<const Benchmark*>& benchmarks) {
  const std::vector<std::string> known = variant_names(benchmarks);
  for (const Text& name : names) {
    if (!contains(known, lower(name.text)))
      name.where.fail(fmt::format("unknown variant `{}`; {}", name.text, suggest(name.text, known)));
  }
}

// Each replacement goes to every sweep whose benchmark has such an axis.
void replace_axes(Sweep& sweep, const Benchmark& benchmark, const std::vector<Axis>& replacements) {
  for (const Axis& replacement : replacements) {
    if (!contains(axis_names(benchmark), replacement.name)) continue;
    const auto given = std::ranges::find(sweep.axes, replacement.name, &Axis::name);
    (given == sweep.axes.end() ? sweep.axes.emplace_back() : *given) = replacement;
  }
}

// A described variant's own `block` is its default unless `own_block` keeps it, and its own `grid` is never swept.
Sweep with_shape_of(Sweep sweep, const Description* description, const Variant& variant) {
  if (description == nullptr) return sweep;
  const VariantDescription& described = *find_named(description->variants, variant.name);
  if (described.block && find_named(sweep.axes, "block") == nullptr)
    sweep.axes.push_back({"block", described.block->where, {*described.block}});
  for (Axis& axis : sweep.axes) {
    if (described.has_own_block && described.block && axis.name == "block") axis.items = {*described.block};
    if ((described.grid || !described.takes_grid) && axis.name == "grid") axis.items = {Text{"auto", axis.where}};
  }
  return sweep;
}

// The sweep, narrowed to one case. An axis that --set gives stays as it is, unless it belongs to the case's problem.
Sweep pinned_to(const Case& which, Sweep sweep, const Benchmark& benchmark, const std::vector<Axis>& overrides) {
  const Location where{"--winners-of"};
  std::vector<Axis> pins;
  const auto pin = [&](const std::string& name, const std::string& value) {
    const bool may_be_set = name != "variant" && find_named(benchmark.params, name) == nullptr;
    if (!may_be_set || find_named(overrides, name) == nullptr)
      pins.push_back({lower(name), where, {Text{value, where}}, short_name(name)});
  };
  pin("variant", which.variant);
  for (const Settings& settings : {users_parameters(which.problem->params), which.knobs}) {
    for (const auto& [name, value] : settings) pin(name, to_text(value));
  }
  if (which.launch) pin("block", which.launch->block);
  if (which.launch) pin("grid", which.launch->grid);
  require_axes(pins, {&benchmark});
  replace_axes(sweep, benchmark, pins);
  return sweep;
}

void require_new_names(const std::vector<NamedText>& lets, const Aliases& aliases) {
  for (const NamedText& let : lets) {
    if (contains(aliases.others, let.name.text) || contains(aliases.macros, let.name.text))
      let.name.where.fail(fmt::format("`{}` has a meaning already; give this `let` another name", let.name.text));
  }
}

}  // namespace

Sweeps::Sweeps(const Spec& spec, const std::vector<Plugin>& plugins, DeviceKind kind)
    : spec_(&spec), plugins_(&plugins), kind_(kind) {
  for (const Sweep& sweep : spec.sweeps) benchmarks_.push_back(benchmark_of(sweep, plugins));
  require_axes(spec.emulator, benchmarks_);
  require_axes(spec.overrides, benchmarks_);
  require_variants(spec.baselines, benchmarks_);
  for (const Text& claim : spec.claims) read_claim(claim, benchmarks_);
  const Aliases aliases = aliases_of(benchmarks_, spec.lets);
  require_new_names(spec.lets, aliases);
  for (const Text& text : spec.conditions)
    shared_conditions_.push_back(std::make_shared<Expression>(read_condition(text, benchmarks_, aliases)));
}

std::vector<Plugin> Sweeps::used_plugins() const {
  std::vector<Plugin> offering;
  for (const Plugin& plugin : *plugins_) {
    Plugin kept = plugin;
    kept.benchmarks.clear();
    for (const Benchmark& benchmark : plugin.benchmarks) {
      if (contains(benchmarks_, &benchmark)) kept.benchmarks.push_back(benchmark);
    }
    if (!kept.benchmarks.empty()) offering.push_back(std::move(kept));
  }
  return offering;
}

Sweep Sweeps::sweep(size_t index) const {
  Sweep sweep = spec_->sweeps[index];
  require_axes(sweep.axes, {benchmarks_[index]});
  if (kind_ == DeviceKind::emulator) replace_axes(sweep, *benchmarks_[index], spec_->emulator);
  replace_axes(sweep, *benchmarks_[index], spec_->overrides);
  return sweep;
}

void Sweeps::for_each_space(const std::function<void(Space)>& visit) const {
  for (size_t i = 0; i < benchmarks_.size(); ++i) {
    const Benchmark& benchmark = *benchmarks_[i];
    const Sweep swept = sweep(i);
    std::vector<SharedExpression> conditions = shared_conditions_;
    const Aliases aliases = aliases_of({&benchmark}, spec_->lets);
    for (const Text& text : swept.conditions)
      conditions.push_back(std::make_shared<Expression>(read_condition(text, {&benchmark}, aliases)));
    const Description* description = find_named(spec_->descriptions, benchmark.name);
    const auto visit_variants = [&](const Sweep& one) {
      for (const Variant* variant : swept_variants(one, benchmark))
        visit({with_shape_of(one, description, *variant), benchmark, *variant, conditions, aliases});
    };
    if (spec_->pinned.empty()) visit_variants(swept);
    for (const Case& which : spec_->pinned) {
      if (same_name(which.problem->benchmark, benchmark.name))
        visit_variants(pinned_to(which, swept, benchmark, spec_->overrides));
    }
  }
}

}  // namespace warpsweep
