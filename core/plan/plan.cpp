#include "plan/plan.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <unordered_map>
#include <unordered_set>

#include "model/text.hpp"
#include "plan/claim.hpp"
#include "plan/names.hpp"
#include "plan/product.hpp"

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

// A described variant's own `block` is its default, and its own `grid` is never swept.
Sweep with_shape_of(Sweep sweep, const Description* description, const Variant& variant) {
  if (description == nullptr) return sweep;
  const VariantDescription& described = *find_named(description->variants, variant.name);
  if (described.block && find_named(sweep.axes, "block") == nullptr)
    sweep.axes.push_back({"block", described.block->where, {*described.block}});
  for (Axis& axis : sweep.axes) {
    if (described.grid && axis.name == "grid") axis.items = {Text{"auto", axis.where}};
  }
  return sweep;
}

void require_new_names(const std::vector<NamedText>& lets, const Aliases& aliases) {
  for (const NamedText& let : lets) {
    if (contains(aliases.others, let.name.text) || contains(aliases.macros, let.name.text))
      let.name.where.fail(fmt::format("`{}` has a meaning already; give this `let` another name", let.name.text));
  }
}

// Drops cases that it has seen, and gathers the rest by problem, in the order that the problems first came.
class Collector {
 public:
  void add(Case which) {
    which.id = hash_of(canonical_text(which));
    if (!seen_.insert(which.id).second) return;
    const uint64_t key = hash_of(key_of(*which.problem));
    const auto [found, is_new] = positions_.try_emplace(key, problems_.size());
    std::vector<Case>& cases = is_new ? problems_.emplace_back() : problems_[found->second];
    if (!is_new) which.problem = cases.front().problem;
    cases.push_back(std::move(which));
  }

  Plan finish() {
    Plan plan;
    plan.problem_count = problems_.size();
    for (; !problems_.empty(); problems_.pop_front())
      std::ranges::move(problems_.front(), std::back_inserter(plan.cases));
    return plan;
  }

 private:
  std::unordered_set<uint64_t> seen_;
  std::unordered_map<uint64_t, size_t> positions_;
  std::deque<std::vector<Case>> problems_;
};

std::vector<Plugin> plugins_offering(const std::vector<const Benchmark*>& used, const std::vector<Plugin>& plugins) {
  std::vector<Plugin> offering;
  for (const Plugin& plugin : plugins) {
    Plugin kept = plugin;
    kept.benchmarks.clear();
    for (const Benchmark& benchmark : plugin.benchmarks) {
      if (contains(used, &benchmark)) kept.benchmarks.push_back(benchmark);
    }
    if (!kept.benchmarks.empty()) offering.push_back(std::move(kept));
  }
  return offering;
}

}  // namespace

Plan make_plan(const Spec& spec, const std::vector<Plugin>& plugins, DeviceKind kind, PlanLimits most) {
  std::vector<const Benchmark*> benchmarks;
  for (const Sweep& sweep : spec.sweeps) benchmarks.push_back(benchmark_of(sweep, plugins));
  require_axes(spec.emulator, benchmarks);
  require_axes(spec.overrides, benchmarks);
  require_variants(spec.baselines, benchmarks);
  for (const Text& claim : spec.claims) read_claim(claim, benchmarks);
  const Aliases aliases = aliases_of(benchmarks, spec.lets);
  require_new_names(spec.lets, aliases);
  std::vector<Expression> shared_conditions;
  for (const Text& text : spec.conditions) shared_conditions.push_back(read_condition(text, benchmarks, aliases));

  const auto for_each_product = [&](const auto& visit) {
    for (size_t i = 0; i < spec.sweeps.size(); ++i) {
      const Benchmark& benchmark = *benchmarks[i];
      Sweep sweep = spec.sweeps[i];
      require_axes(sweep.axes, {&benchmark});
      if (kind == DeviceKind::emulator) replace_axes(sweep, benchmark, spec.emulator);
      replace_axes(sweep, benchmark, spec.overrides);
      std::vector<Expression> conditions = shared_conditions;
      const Aliases own_aliases = aliases_of({&benchmark}, spec.lets);
      for (const Text& text : sweep.conditions) conditions.push_back(read_condition(text, {&benchmark}, own_aliases));
      const Description* description = find_named(spec.descriptions, benchmark.name);
      for (const Variant* variant : swept_variants(sweep, benchmark)) {
        Product product(with_shape_of(sweep, description, *variant), benchmark, *variant, conditions, own_aliases);
        visit(product, sweep.axes.empty() ? sweep.benchmark.where : sweep.axes.front().where);
      }
    }
  };

  // Counting comes first, so that a mistake in the last sweep, or one far too large, is refused at once.
  double combinations = 0;
  for_each_product([&](const Product& product, const Location& origin) {
    combinations += product.combinations();
    if (combinations > most.combinations)
      origin.fail(fmt::format("the sweep has more than {:g} million combinations; split it, or use `zip`",
                              most.combinations / 1e6));
  });
  if (combinations > most.cases) {
    double room = most.cases;
    for_each_product([&](Product& product, const Location& origin) {
      room -= std::move(product).count_passing(room);
      if (room < 0)
        origin.fail(fmt::format("the sweep has more than {:g} million cases; split it, or narrow it with `where`",
                                most.cases / 1e6));
    });
  }
  Collector collector;
  for_each_product([&](Product& product, const Location& /*origin*/) {
    product.for_each_case([&](Case which) { collector.add(std::move(which)); });
  });

  Plan plan = collector.finish();
  plan.plugins = plugins_offering(benchmarks, plugins);
  return plan;
}

Shard parse_shard(const std::string& text) {
  const Location where{"--shard " + text};
  const size_t slash = text.find('/');
  if (slash == std::string::npos) where.fail("write I/N, such as 0/4");
  const auto number = [&](const std::string& part) {
    return to_integer(evaluate_constant(parse_expression({part, where})), where, "each part");
  };
  const int64_t index = number(text.substr(0, slash));
  const int64_t count = number(text.substr(slash + 1));
  if (count < 1 || static_cast<double>(count) > PlanLimits{}.cases) where.fail("N must be from 1 to 2 million");
  if (index < 0 || index >= count) where.fail(fmt::format("shards count from 0, so I must be from 0 to {}", count - 1));
  return {static_cast<uint64_t>(index), static_cast<uint64_t>(count)};
}

}  // namespace warpsweep
