#include "measure/remembered_answer.hpp"

#include <fmt/format.h>

#include <numeric>

#include "verify/saved_results.hpp"
#include "verify/sum_model.hpp"

namespace warpsweep {
namespace {

constexpr const char* remembered_text =
    "it only hands back an answer that it worked out earlier: with other inputs, its results are the same";

// Launches on inputs that `change` has altered, puts the inputs back, and returns what the launch was seen to do. Empty
// if the launcher refuses such inputs.
std::optional<SeenLaunch> launch_on_changed_inputs(const ReadyCase& ready, const Action& change) {
  Checker checker(ready);
  checker.start_afresh(Poison::all_ones, Poison::all_ones);
  change();
  ready.device.wait();
  const Action launch = [&] { checker.queue_timed(ready.launcher.quiet(ready.shape)); };
  std::optional<SeenLaunch> seen = SeenLaunch{};
  try {
    ready.watch.why_unseen().empty() ? ready.device.watch(launch, *seen) : ready.device.run(launch);
  } catch (const CaseEnded&) {
    seen.reset();
  }
  checker.collect_results();
  reset_inputs(ready.fixture.buffers());
  return seen;
}

// Moves the inputs' reals by a few units in the last place.
Action jitter_with(const ReadyCase& ready, uint64_t seed) {
  return [&ready, seed] {
    const std::vector<const Buffer*> buffers = ready.fixture.buffers();
    apply_jitters(ready.device, jitters_for(buffers, jitter_size(buffers)), seed);
  };
}

double cost_of(const SeenLaunch& launch) {
  return std::accumulate(launch.kernels.begin(), launch.kernels.end(), 0.0,
                         [](double sum, const SeenKernel& kernel) { return sum + kernel.cost; });
}

// Work may rightly depend on the inputs. So this compares two launches on the same new inputs, several times.
void require_same_work_on_known_inputs(const ReadyCase& ready) {
  constexpr uint64_t tries = 3;
  constexpr double least_saving = 1.2;
  std::optional<SeenLaunch> first, again;
  for (uint64_t seed = 1; seed <= tries; ++seed) {
    first = launch_on_changed_inputs(ready, jitter_with(ready, seed));
    again = launch_on_changed_inputs(ready, jitter_with(ready, seed));
    if (!first || !again || first->kernels.size() <= again->kernels.size() ||
        cost_of(*first) <= least_saving * cost_of(*again))
      return;
  }
  throw CaseEnded(Status::wrong, fmt::format("it skips work that an earlier launch did: new inputs take {} kernels, "
                                             "and the same inputs again take {}",
                                             first->kernels.size(), again->kernels.size()));
}

// An answer such as a sign may rightly ignore a jitter. The proof needs inputs whose answer is known to differ.
void require_other_answer(const ReadyCase& ready, const SavedResults& usual, const Fixture& other) {
  constexpr double least_tolerances = 4;
  const std::vector<const Buffer*> own = ready.fixture.buffers(), others = other.buffers();
  const auto copy_inputs = [&] {
    for (size_t i = 0; i < others.size(); ++i) {
      if (others[i]->first_contents() != nullptr) ready.device.copy(own[i]->region(), others[i]->first_contents());
    }
  };
  if (!launch_on_changed_inputs(ready, copy_inputs) || !usual.are_repeated()) return;
  for (size_t i = 0; i < others.size(); ++i) {
    if (others[i]->is_result()) ready.device.copy(others[i]->region(), own[i]->region().data);
  }
  const Findings findings = compare_results(ready.device, other.expectations(), false);
  if (const PartFinding* failure = worst_failure(findings); failure != nullptr && failure->worst() > least_tolerances)
    throw CaseEnded(Status::wrong, remembered_text);
}

// A launcher with no kernel can take any inputs, so this needs no known answer. The inputs may hold one of the two
// bytes to begin with, but not both.
void require_copies_of_inputs(const ReadyCase& ready, const SavedResults& usual) {
  std::vector<const Buffer*> inputs = ready.fixture.buffers();
  std::erase_if(inputs, [](const Buffer* buffer) { return buffer->spec().role != BufferRole::input; });
  const auto ignores = [&](uint8_t byte) {
    const auto fill = [&] {
      for (const Buffer* input : inputs) ready.device.fill(input->region(), byte);
    };
    return launch_on_changed_inputs(ready, fill) && usual.are_repeated();
  };
  if (!inputs.empty() && ignores(0) && ignores(1)) throw CaseEnded(Status::wrong, remembered_text);
}

}  // namespace

void require_fresh_answer(const ReadyCase& ready, Checker& checker) {
  constexpr unsigned most_launches = 10;
  if (!ready.bound.variant().is_launcher || !checker.has_time_for(most_launches)) return;
  checker.start_afresh(Poison::all_ones, Poison::all_ones);
  checker.launch();
  std::optional<SavedResults> usual;
  try {
    usual.emplace(ready.device, ready.fixture.buffers());
  } catch (const CaseEnded& ended) {
    if (ended.cause() == EndCause::out_of_memory || ended.status() == Status::skipped) return;
    throw;
  }
  const SeenLaunch& seen = ready.watch.seen();
  const std::optional<SeenLaunch> jittered = launch_on_changed_inputs(ready, jitter_with(ready, 0));
  const bool ignores_jitter = jittered && usual->are_repeated();
  if (jittered && jittered->kernels.size() > seen.kernels.size()) require_same_work_on_known_inputs(ready);
  if (!ignores_jitter) return;
  if (seen.kernels.empty() && !seen.launches_graph && seen.copies) require_copies_of_inputs(ready, *usual);
  if (ready.with_other_inputs)
    ready.with_other_inputs([&](const Fixture& other) { require_other_answer(ready, *usual, other); });
}

}  // namespace warpsweep
