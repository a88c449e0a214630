#include "gpu/event_timer.hpp"

#include <algorithm>
#include <cmath>
#include <thread>
#include <utility>

#include "gpu/profiler/activity.hpp"
#include "model/statistics.hpp"
#include "system/host.hpp"

namespace warpsweep::cuda {
namespace {

constexpr uint64_t gate_patience_ns = 100'000'000;

// An idle GPU has dropped its clock. Some GPUs never reach their peak clock, so the warm-up has a time limit.
constexpr double shortest_warm_up = 0.005;
constexpr double longest_warm_up = 0.25;
constexpr double warm_clock_fraction = 0.95;

// The most operations in a timeline, to keep a record to a sensible size.
constexpr size_t longest_timeline = 1024;

// The span of the kernels, or with no kernel, of the copies and fills.
double seconds_spanned(std::vector<Activity> activities) {
  const auto is_no_kernel = [](const Activity& one) { return one.kernel.empty(); };
  if (!std::ranges::all_of(activities, is_no_kernel)) std::erase_if(activities, is_no_kernel);
  if (activities.empty()) throw CannotRetime("CUPTI saw no work of its launch");
  return 1e-9 * static_cast<double>(std::ranges::max(activities, {}, &Activity::end_ns).end_ns -
                                    std::ranges::min(activities, {}, &Activity::start_ns).start_ns);
}

// Each sample's launch lies between two edge kernels.
std::vector<double> spans_between_edges(const std::vector<Activity>& activities, size_t samples) {
  std::vector<std::vector<Activity>::const_iterator> edges;
  for (auto one = activities.begin(); one != activities.end(); ++one) {
    if (one->kernel == edge_kernel_name) edges.push_back(one);
  }
  if (edges.size() != 2 * samples) throw CannotRetime("CUPTI lost some of its records");
  std::vector<double> spans;
  for (size_t i = 0; i < edges.size(); i += 2) spans.push_back(seconds_spanned({edges[i] + 1, edges[i + 1]}));
  return spans;
}

}  // namespace

EventTimer::EventTimer(Streams& streams, const SavedSettings& first_settings, Placements& placements,
                       const DeviceInfo& info)
    : streams_(&streams),
      first_settings_(&first_settings),
      placements_(&placements),
      comparer_(streams.main(), info.sms),
      l2_bytes_(info.l2_bytes),
      sms_(info.sms),
      l2_filler_(allocate(MemoryKind::device, info.l2_bytes)),
      signal_memory_(allocate(MemoryKind::pinned, sizeof(Signals))),
      signals_(new (signal_memory_.get()) Signals),
      pacer_(info.peak_sm_clock, std::bind_front(&EventTimer::read_clock, this),
             [](double seconds) { std::this_thread::sleep_for(std::chrono::duration<double>(seconds)); }) {
  // The warm-up also loads each kernel that a sample uses: a load behind a closed gate would wait for the gate.
  check(queue_gate(streams.main(), signals_, ticket_, gate_patience_ns));
  const Stopwatch warming;
  bool warm = false;
  while (!warm && warming.seconds() < longest_warm_up) {
    for (int i = 0; i < 32; ++i) flush_cache(streams.main());
    warm = read_clock() >= warm_clock_fraction * info.peak_sm_clock && warming.seconds() >= shortest_warm_up;
  }
  tick_ = measure_tick();
}

double EventTimer::measure_tick() {
  samples_.resize(32);
  for (const Sample& sample : samples_) {
    check(cudaEventRecord(sample.interval.start.get(), streams_->main()));
    check(cudaEventRecord(sample.interval.stop.get(), streams_->main()));
  }
  wait();
  std::vector<double> readings;
  for (size_t i = 1; i < samples_.size(); ++i) {
    readings.push_back(seconds_between(samples_[i].interval.start, samples_[i].interval.stop));
    readings.push_back(seconds_between(samples_[i - 1].interval.start, samples_[i].interval.stop));
  }
  return smallest_step(readings);
}

// The driver gives processes turns of about 2 ms. A single pause may be the driver's housekeeping, so two are needed.
bool EventTimer::is_shared() {
  constexpr uint64_t watch_ns = 3'000'000;
  constexpr uint64_t least_pause_ns = 50'000;
  constexpr double seconds_between_watches = 0.25;
  if (since_watch_ && since_watch_->seconds() < seconds_between_watches) return is_shared_;
  const auto sees_pause = [this] {
    check(queue_pause_watch(streams_->main(), signals_, watch_ns));
    wait();
    return signals_->longest_pause_ns > least_pause_ns;
  };
  is_shared_ = sees_pause();
  if (is_shared_) is_shared_ = sees_pause();
  since_watch_.emplace();
  return is_shared_;
}

uint64_t EventTimer::count_kernels(const Action& action) {
  const auto next_number = [this] {
    check(queue_number_reading(streams_->main(), signals_));
    wait();
    return signals_->kernel_number;
  };
  const uint64_t first = next_number();
  action();
  return std::max(next_number(), first + 1) - first - 1;
}

Undo EventTimer::time_kernels_alone() {
  try {
    start_recording_activities();
  } catch (const CountersRefused& refusal) {
    throw CannotRetime(refusal.what());
  }
  check(queue_edge(streams_->main()));  // No kernel loads behind a gate.
  times_kernels_alone_ = true;
  return Undo([this] {
    times_kernels_alone_ = false;
    stop_recording_activities();
  });
}

void EventTimer::stall(double seconds) {
  constexpr uint32_t never_released = UINT32_MAX;
  check(queue_gate(streams_->main(), signals_, never_released, static_cast<uint64_t>(1e9 * seconds)));
}

void EventTimer::mark(Stream stream, const char* label) {
  if (label != nullptr && marked_.size() < longest_timeline) {
    marked_.push_back({{label, streams_->number_of(stream)}});
    check(cudaEventRecord(marked_.back().interval.start.get(), stream));
  } else if (label == nullptr && !marked_.empty() && !std::exchange(marked_.back().ended, true)) {
    check(cudaEventRecord(marked_.back().interval.stop.get(), stream));
  }
}

void EventTimer::flush_cache(Stream stream) { check(cudaMemsetAsync(l2_filler_.get(), 0, l2_bytes_, stream)); }

// Reads do not displace written lines as surely as writes do, so this reads several times L2's size.
void EventTimer::clean_cache(Stream stream) {
  const uint64_t bytes = 4 * l2_bytes_;
  if (!l2_cleaner_) {
    l2_cleaner_ = allocate(MemoryKind::device, bytes);
    check(cudaMemsetAsync(l2_cleaner_.get(), 0, bytes, stream));
  }
  check(queue_reading(stream, {l2_cleaner_.get(), bytes}, sms_));
}

void EventTimer::ready_cache(Cache cache, Stream stream) {
  if (cache == Cache::cold) flush_cache(stream);
  if (cache == Cache::clean) clean_cache(stream);
}

double EventTimer::read_clock() {
  check(queue_clock_reading(streams_->main(), signals_));
  wait();
  const double clock = signals_->sm_clock;
  pacer_.note(clock);
  return clock;
}

void EventTimer::wait() const { check(cudaStreamSynchronize(streams_->main())); }

// Each sample has a gate of its own, opened as soon as the sample is queued. So the host and the gate wait on each
// other only if a single sample overfills the launch queue.
double EventTimer::queue_sample(const RoundRequest& request, const Sample& sample, bool looks_for_overrun) {
  Stream stream = request.is_on_default_stream ? default_stream() : streams_->main();
  // While the main stream has work queued, a launch on the default stream takes up to 2 µs longer.
  if (request.is_on_default_stream) wait();
  if (request.gated) check(queue_gate(stream, signals_, ++ticket_, gate_patience_ns));
  ready_cache(request.cache, stream);
  if (times_kernels_alone_) check(queue_edge(stream));
  // With no gate, host work is part of the time, so the launch must not begin while the flush would hide that work.
  if (!request.gated) check(cudaStreamSynchronize(stream));
  double host_seconds = 0;
  streams_->enclose(stream, sample.interval.start.get(), [&] {
    const Stopwatch launching;
    request.launch();
    host_seconds = launching.seconds();
  });
  check(cudaEventRecord(sample.interval.stop.get(), stream));
  if (times_kernels_alone_) check(queue_edge(stream));
  if (looks_for_overrun) {
    for (const OwnedEvent* event : {&sample.idle, &sample.idle_again}) {
      streams_->join_all(stream);
      check(cudaEventRecord(event->get(), stream));
    }
  }
  signals_->released = ticket_;
  if (request.is_on_default_stream) check(cudaStreamSynchronize(stream));
  return host_seconds;
}

Round EventTimer::sample(const RoundRequest& request) {
  if (!request.is_paced) return take_round(request, 0);
  return pacer_.at_full_clock(std::bind_front(&EventTimer::take_round, this, std::cref(request)));
}

Round EventTimer::take_round(const RoundRequest& request, double rest) {
  if (samples_.size() < request.samples) samples_.resize(request.samples);
  if (request.cache == Cache::clean && !l2_cleaner_) clean_cache(streams_->main());  // No kernel loads behind a gate.
  wait();  // A pending stall sets `gave_up` as it ends.
  signals_->gave_up = 0;
  if (times_kernels_alone_) take_activities();
  marked_.clear();
  const std::vector<Comparison> comparisons = request.comparisons ? request.comparisons() : std::vector<Comparison>{};
  comparer_.start(comparisons);
  // Lines that are marked as persisting would outlast the flush.
  const bool drops_persisting_lines =
      request.cache != Cache::warm && SavedSettings(*streams_).uses_persisting_l2(*first_settings_);
  // Where samples are not checked one by one, nothing is queued between them, so only the last is watched for overrun.
  const size_t first_watched = comparisons.empty() && !request.check_each ? request.samples - 1 : 0;
  // With a backlog in the stream each kernel starts later, by an amount that cycles with all the work that the stream
  // has ever been given. So the host waits for each sample, unless the results are in pinned memory: a pause between
  // samples would make their transfers quicker.
  const bool runs_ahead =
      std::ranges::any_of(comparisons, [](const Comparison& one) { return one.actual.space == MemoryKind::pinned; });
  Round round{.host_seconds = HUGE_VAL};
  for (size_t i = 0; i < request.samples && signals_->gave_up == 0; ++i) {
    std::this_thread::sleep_until(rested_);
    const auto began = std::chrono::steady_clock::now();
    request.restore();
    if (drops_persisting_lines) {
      wait();
      check(cudaCtxResetPersistingL2Cache());
    }
    round.host_seconds = std::min(round.host_seconds, queue_sample(request, samples_[i], i >= first_watched));
    if (request.collect) request.collect();
    comparer_.queue(MemoryKind::pinned);
    if (!runs_ahead || rest > 0) wait();
    const auto ended = std::chrono::steady_clock::now();
    rested_ = ended + std::chrono::duration_cast<std::chrono::nanoseconds>(rest * (ended - began));
    if (request.check_each) request.check_each();
  }

  round.sm_clock = read_clock();
  request.check_round(comparer_.differences());
  check(cudaDeviceSynchronize());
  if (signals_->gave_up != 0) return round;
  std::vector<double> overruns;
  for (size_t i = 0; i < request.samples; ++i) {
    const auto& [interval, idle, idle_again] = samples_[i];
    round.samples.push_back(seconds_between(interval.start, interval.stop));
    if (i >= first_watched)
      overruns.push_back(seconds_between(interval.stop, idle) - seconds_between(idle, idle_again));
  }
  // The edge kernel would look like an overrun, which the earlier samples between events have already ruled out.
  if (times_kernels_alone_) round.samples = spans_between_edges(take_activities(), request.samples);
  if (!times_kernels_alone_) round.overrun = estimate_median(overruns).median;
  for (auto& [operation, interval, ended] : marked_) {
    operation.start = seconds_between(samples_.front().interval.start, interval.start);
    operation.end = ended ? seconds_between(samples_.front().interval.start, interval.stop) : operation.start;
    round.timeline.push_back(operation);
  }
  return round;
}

}  // namespace warpsweep::cuda
