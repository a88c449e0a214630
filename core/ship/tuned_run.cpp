#include "ship/tuned_run.hpp"

#include "model/text.hpp"
#include "plan/sweeps.hpp"
#include "store/index.hpp"

namespace warpsweep {
namespace {

// The spec names a plugin's data files by their paths, which the run has replaced with names of its own.
void drop_file_axes(Spec& spec, const std::vector<Plugin>& plugins) {
  for (Sweep& sweep : spec.sweeps) {
    const Benchmark* benchmark = find_benchmark(plugins, sweep.benchmark.text).benchmark;
    const auto is_file = [&](const Axis& axis) {
      const Parameter* parameter = benchmark != nullptr ? find_named(benchmark->params, axis.name) : nullptr;
      return parameter != nullptr && parameter->is_file;
    };
    for (std::vector<Axis>* axes : {&sweep.axes, &spec.overrides, &spec.emulator}) std::erase_if(*axes, is_file);
    sweep.zips.clear();
  }
  spec.claims.clear();
}

}  // namespace

TunedRun::TunedRun(const std::filesystem::path& folder)
    : run_(Run::open(folder)),
      records_(read_index(run_)),
      contests_(rank(*records_, run_.manifest())),
      recipes_(Recipes::of(run_)) {}

const Problem& TunedRun::problem_of(const Contest& contest) {
  const auto [found, is_new] = problems_.try_emplace(&contest);
  if (is_new) found->second = contest.problem();
  return found->second;
}

const std::deque<Space>& TunedRun::spaces() {
  if (spec_) return spaces_;
  const Manifest& manifest = run_.manifest();
  drop_file_axes(spec_.emplace(parse_stored_spec(manifest)), manifest.plugins);
  Sweeps(*spec_, manifest.plugins, manifest.device_kind).for_each_space([&](Space space) {
    spaces_.push_back(std::move(space));
  });
  return spaces_;
}

const Fit& TunedRun::fit_of(const Summary& summary) {
  if (const auto found = fits_.find(&summary); found != fits_.end()) return found->second;
  Record record = summary.read();
  record.outcome.samples = {};
  const Described* described = recipes_.described(*record.which.problem);
  Fit fit({spaces(), described, std::move(record)}, described);
  for (const Contest& contest : contests_) {
    const Summary* there =
        std::ranges::any_of(contest.others, is_fault, &Summary::status) ? counterpart_in(contest, fit) : nullptr;
    if (there != nullptr && is_fault(there->status)) fit.confine();
  }
  return fits_.emplace(&summary, std::move(fit)).first->second;
}

const Summary* TunedRun::counterpart_in(const Contest& contest, const Fit& fit) {
  const Problem& problem = problem_of(contest);
  if (!same_name(problem.benchmark, fit.formulas().record().task) || !fit.suits(problem.params)) return nullptr;
  const uint64_t id = fit.formulas().case_at(problem.params).id;
  return contest.first_case([&](const Summary& summary) { return summary.id == id; });
}

}  // namespace warpsweep
