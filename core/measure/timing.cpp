#include "measure/timing.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "measure/graph_timing.hpp"
#include "measure/metrics.hpp"
#include "measure/sustained_timing.hpp"
#include "measure/timeline.hpp"
#include "model/text.hpp"
#include "verify/wrong_result.hpp"

namespace warpsweep {
namespace {

// Beside a launch this long, refilling the whole of L2 is lost in the noise.
constexpr double long_launch_seconds = 0.01;

bool is_much_quicker(double time, double other) { return time < 0.8 * other - 1e-6; }

bool would_disturb_l2(const ReadyCase& ready) {
  uint64_t touched = 2 * ready.carried.settled_bytes();
  uint64_t others = 0;
  for (const CarriedState::Blank& blank : ready.carried.blank_scratch()) touched += blank.region.size;
  for (const Buffer* buffer : ready.fixture.buffers()) {
    if (buffer->is_result()) {
      touched += 2 * buffer->region().size;  // The result and its reference.
    } else {
      others += buffer->region().size;
    }
  }
  // Poison and checks do not disturb L2 if they touch little, or if everything stays in L2 with room to spare.
  const uint64_t l2 = ready.device.info().l2_bytes;
  return ready.measure.cache == Cache::warm && touched > l2 / 32 && touched + others > l2 / 4;
}

// Only the host can poison and check pageable memory, and nothing flushes the host's caches.
bool would_disturb_host_caches(const ReadyCase& ready) {
  constexpr uint64_t too_small_to_matter = 16 << 10;
  return std::ranges::any_of(ready.fixture.buffers(), [](const Buffer* buffer) {
    return buffer->spec().role != BufferRole::input && buffer->spec().space == MemoryKind::pageable &&
           buffer->region().size > too_small_to_matter;
  });
}

bool is_on_default_stream(const ReadyCase& ready) {
  const SeenLaunch& seen = ready.watch.seen();
  return seen.uses_default_stream && !seen.uses_main_stream;
}

// Empty if that input holds no plain numbers.
std::string type_of_largest_input(const Fixture& fixture) {
  const BufferSpec* largest = nullptr;
  for (const Buffer* buffer : fixture.buffers()) {
    const BufferSpec& spec = buffer->spec();
    if (spec.role == BufferRole::input && (largest == nullptr || spec.count > largest->count)) largest = &spec;
  }
  return largest == nullptr || largest->members.empty() ? "" : std::string(largest->members.front().type->name);
}

std::string why_ungated(const ReadyCase& ready, bool has_gate_given_up) {
  const std::vector<std::string>& host_work = ready.watch.seen().host_work;
  if (launches_block()) return "CUDA_LAUNCH_BLOCKING is set; unset it";
  if (!ready.watch.why_unseen().empty()) return "it may wait on the host";
  if (!host_work.empty())
    return fmt::format("it {}, and its time includes that; what is needed only once can go in `prepare`",
                       join(host_work, ", and "));
  if (!has_gate_given_up) return "it waits on the host";
  return std::string("it waits or works on the host, or fills the launch queue") +
         (ready.fixture.is_described() ? "" : " (declare waits_on_host() to save the time spent finding that out)");
}

}  // namespace

bool checks_would_disturb_a_cache(const ReadyCase& ready) {
  return would_disturb_l2(ready) || would_disturb_host_caches(ready);
}

CaseTimer::CaseTimer(const ReadyCase& ready, Checker& checker, Timer& timer, std::optional<Turn> turn)
    : ready_(&ready),
      checker_(&checker),
      timer_(&timer),
      turn_(turn),
      checks_each_(!would_disturb_host_caches(ready) &&
                   (!would_disturb_l2(ready) || checker.launch_seconds() >= long_launch_seconds)),
      gated_(!ready.bound.variant().waits_on_host && !ready.watch.seen().waits && !ready.watch.needs_idle_device() &&
             !launches_block() && !(turn && turn->is_ungated)) {}

RoundRequest CaseTimer::request(const ws_launch& launch, Cache cache, bool afresh) {
  return {.cache = cache,
          .gated = gated_,
          .is_on_default_stream = is_on_default_stream(*ready_),
          .restore = [this, afresh] { afresh ? checker_->start_afresh() : checker_->keep_leftovers(); },
          .launch = [this, launch] { checker_->queue_timed(launch); },
          .check_round = [this](const std::vector<Difference>& /*none*/) { checker_->check_results(); }};
}

// A stall holds the poison back until the launch has been queued, so the poison overwrites any result that the host
// wrote. A launch that is wrong only in the first of two tries had a fault of its own.
bool CaseTimer::writes_results_from_host() {
  const auto launch_before_poison = [this] {
    timer_->stall(checker_->launch_seconds() + 200e-6);
    checker_->queue_fresh_start();
    checker_->launch();
    checker_->check_results();
  };
  try {
    launch_before_poison();
    return false;
  } catch (const WrongResult&) {
    try {
      launch_before_poison();
    } catch (const WrongResult&) {
      return true;
    }
    throw;
  }
}

// If the GPU can do all the poisoning and checking, both are only queued, and the host does not wait for them.
void CaseTimer::check_each_launch(RoundRequest& request) {
  const std::vector<Expectation*> expectations = ready_->fixture.expectations();
  MemoryKind farthest = MemoryKind::device;
  // An unordered result may need sorting, and a share of failures is that of one launch, not that of a round.
  bool needs_host = !ready_->fixture.checks().empty();
  for (const Expectation* expectation : expectations) {
    farthest = std::max(farthest, expectation->actual().space);
    needs_host |= expectation->is_unordered() || expectation->matched() < 1 ||
                  std::ranges::any_of(expectation->parts(), [](const Expectation::Part& part) {
                    return part.has_long_tail || part.is_quantised;
                  });
  }
  const auto can_queue_pinned = [this] { return gated_ && checker_->has_time_for(16) && !writes_results_from_host(); };
  if (!needs_host && (farthest == MemoryKind::device || (farthest == MemoryKind::pinned && can_queue_pinned()))) {
    request.restore = [this] { checker_->queue_fresh_start(); };
    request.collect = [this] { checker_->collect_results(); };
    request.comparisons = [expectations] { return comparisons_of(expectations); };
    request.check_round = [this](const std::vector<Difference>& differences) { checker_->check_round(differences); };
  } else {
    request.check_each = [this] { checker_->check_results(); };
    request.check_round = [](const std::vector<Difference>& /*none*/) {};
  }
}

Timing CaseTimer::take(const RoundRequest& request, double launch_seconds) {
  if (turn_) return take_few_samples(*timer_, request, turn_->samples);
  // `drop_time` applies to the time between two events, which is taken first. Another timer's timing is then dropped if
  // and only if that first timing was.
  const double drop_time = !was_dropped_ ? ready_->drop_time : *was_dropped_ ? 0 : HUGE_VAL;
  Timing timing = take_samples(*timer_, request, ready_->measure, launch_seconds, drop_time);
  was_dropped_ = timing.was_dropped;
  return timing;
}

void CaseTimer::add_metrics(Outcome& outcome, Timing timing) {
  const ws_work work = ready_->fixture.work();
  if (work.flops > 0) outcome.flop_type = type_of_largest_input(ready_->fixture);
  add_time_metrics(outcome, std::move(timing), work, ready_->measure, ready_->device.info(),
                   work.path == WS_THROUGH_MEMORY ? 0 : ready_->device.peak_link_bandwidth());
}

Timing CaseTimer::take_checked() {
  RoundRequest sampling = request(ready_->launcher.quiet(ready_->shape), ready_->measure.cache, checks_each_);
  if (checks_each_) check_each_launch(sampling);
  return take(sampling, checker_->launch_seconds());
}

void CaseTimer::add_times(Outcome& outcome) {
  const ReadyCase& ready = *ready_;
  const Cache cache = ready.measure.cache;
  const size_t earlier_warnings = outcome.warnings.size();
  Timing timing = take_checked();
  if (!timing.gated)
    timing.warnings.insert(timing.warnings.begin(),
                           "timed with no gate, so launch delays count: " + why_ungated(ready, gated_));
  if (const SeenLaunch& seen = ready.watch.seen(); seen.uses_default_stream && seen.uses_main_stream)
    timing.warnings.emplace_back(
        "it uses both the runner's stream and the default one, and each change costs 1 or 2 µs");
  gated_ = timing.gated;
  add_metrics(outcome, std::move(timing));
  time_warnings_.assign(outcome.warnings.begin() + static_cast<std::ptrdiff_t>(earlier_warnings),
                        outcome.warnings.end());
  if (ready.bound.variant().timeline && !turn_ && checker_->has_time_for(1))
    outcome.timeline = take_timeline(*timer_, request(ready.launcher.marked(ready.shape), cache, checks_each_));
}

Timing CaseTimer::take_in_graph(const Outcome& alone) {
  // A launcher's error checks would end the case at the first call that a capture forbids.
  if (const SeenLaunch& seen = ready_->watch.seen(); seen.uses_default_stream || !seen.host_work.empty())
    throw CannotRetime(seen.uses_default_stream ? "it uses the default stream" : "it " + seen.host_work.front());
  if (!ready_->launcher.returned().results.empty()) throw CannotRetime("it returns its results in arrays of its own");
  return time_in_graph(*ready_, *checker_, alone, std::bind_front(&CaseTimer::take, this));
}

Timing CaseTimer::take_of_kernels(const Outcome& alone) {
  const Undo recording = timer_->time_kernels_alone();
  // CUPTI readies each kernel at its next launch, which cannot be done behind a gate.
  checker_->start_afresh();
  checker_->launch();
  Timing timing = take_checked();
  if (!timing.gated && alone.metric(kernel_count_metric) > 1.0)
    timing.warnings.push_back("the host's delays between its kernels count: " + why_ungated(*ready_, gated_));
  return timing;
}

void CaseTimer::retime(Outcome& outcome) {
  const TimerKind kind = ready_->measure.timer;
  try {
    const bool is_rough = was_dropped_.value_or(false);
    Timing timing = kind == TimerKind::graph     ? take_in_graph(outcome)
                    : kind == TimerKind::kernels ? take_of_kernels(outcome)
                                                 : time_sustained(*ready_, *checker_, outcome, is_rough);
    if (kind == TimerKind::sustained && is_rough) timing.warnings.push_back(dropped_warning(ready_->measure));
    outcome.metrics[events_time_metric] = outcome.metrics.at("time");
    std::erase_if(outcome.warnings, [&](const std::string& warning) { return contains(time_warnings_, warning); });
    add_metrics(outcome, std::move(timing));
  } catch (const CannotRetime& refusal) {
    outcome.warnings.push_back(fmt::format("timed between events, and not {}: {}", how_timed(kind), refusal.what()));
  }
}

std::optional<double> CaseTimer::time_once(Cache cache, bool afresh) {
  const Round round = timer_->sample(request(ready_->launcher.quiet(ready_->shape), cache, afresh));
  return round.samples.empty() ? std::nullopt : std::optional(round.samples.front());
}

// Samples start either afresh or with leftovers. One sample of the kind that was not timed raises the suspicion. The
// proof uses a cold cache, where the two kinds differ only in what memory holds, and needs every sample to agree.
std::optional<std::string> CaseTimer::find_shortcut(double time) {
  constexpr unsigned pairs = 6;
  // With results or scratch in host memory, the host's caches would also make the two kinds differ.
  const auto is_on_host = [](const Buffer* buffer) {
    return buffer->spec().space != MemoryKind::device && buffer->spec().role != BufferRole::input;
  };
  if (std::ranges::any_of(ready_->fixture.buffers(), is_on_host) || !checker_->has_time_for(2 * pairs + 1)) return {};
  const double other = time_once(ready_->measure.cache, !checks_each_).value_or(time);
  if (!(checks_each_ ? is_much_quicker(other, time) : is_much_quicker(time, other))) return {};

  double afresh = HUGE_VAL;
  double with_leftovers = 0;
  for (unsigned pair = 0; pair < pairs; ++pair) {
    afresh = std::min(afresh, time_once(Cache::cold, true).value_or(0));
    with_leftovers = std::max(with_leftovers, time_once(Cache::cold, false).value_or(HUGE_VAL));
    if (!is_much_quicker(with_leftovers, afresh)) return {};
  }
  // Poisoning uses up some of this process's turn on the GPU, so another process may interrupt just the fresh samples.
  if (timer_->is_shared()) return {};
  return fmt::format(
      "it skips work that an earlier launch did: it takes {:.1f} µs with that launch's results "
      "still in memory, and {:.1f} µs without",
      1e6 * with_leftovers, 1e6 * afresh);
}

}  // namespace warpsweep
