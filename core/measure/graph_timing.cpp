#include "measure/graph_timing.hpp"

#include <algorithm>

namespace warpsweep {
namespace {

// How long a graph should run, so that the few µs that starting it costs are negligible.
constexpr double graph_seconds = 2e-3;
constexpr double most_launches = 256;
constexpr double most_kernels = 1024;
constexpr uint64_t most_bytes = uint64_t{2} << 30;
// Launches checked after each sample. Even a short kernel's fewest samples then cover every launch in the graph.
constexpr size_t checks_for_each_sample = 16;

// Copies of the device buffers, laid out set after set. Each launch in the graph has a set of its own.
class BufferCopies {
 public:
  // Under `warm` the launches share every buffer but the inouts, which each launch must find fresh.
  explicit BufferCopies(const ReadyCase& ready) : device_(&ready.device) {
    constexpr uint64_t alignment = 512;
    for (const Buffer* buffer : ready.fixture.buffers()) {
      const bool is_shared = ready.measure.cache == Cache::warm && buffer->spec().role != BufferRole::inout;
      if (is_shared || buffer->spec().space != MemoryKind::device) continue;
      parts_.push_back({buffer, set_bytes_});
      set_bytes_ += (buffer->region().size + alignment) / alignment * alignment;
    }
  }

  [[nodiscard]] uint64_t set_bytes() const { return set_bytes_; }

  // Leaves a margin at each end, for a kernel that reads a little too far.
  void allocate(size_t sets) {
    constexpr uint64_t margin = 64 << 10;
    memory_ = device_->allocate(MemoryKind::device, sets * set_bytes_ + 2 * margin);
    all_ = {memory_.get() + margin, sets * set_bytes_};
  }

  [[nodiscard]] uintptr_t relocated(size_t set, uintptr_t address) const {
    for (const Part& part : parts_) {
      const uintptr_t offset = address - reinterpret_cast<uintptr_t>(part.buffer->region().data);
      if (offset <= part.buffer->region().size) return reinterpret_cast<uintptr_t>(copy_of(part, set).data) + offset;
    }
    return address;
  }

  void fill_from_buffers() const {
    for (const Part& part : parts_) device_->copy(copy_of(part, 0), part.buffer->region().data);
    for (uint64_t filled = set_bytes_; filled < all_.size; filled *= 2)
      device_->copy(all_.part(filled, std::min(filled, all_.size - filled)), all_.data);
  }

  void give_results_to_buffers(size_t set) const {
    for (const Part& part : parts_) {
      if (part.buffer->spec().role != BufferRole::input) device_->copy(part.buffer->region(), copy_of(part, set).data);
    }
  }

 private:
  struct Part {
    const Buffer* buffer;
    uint64_t offset;  // Within a set.
  };

  [[nodiscard]] Region copy_of(const Part& part, size_t set) const {
    return all_.part(set * set_bytes_ + part.offset, part.buffer->region().size);
  }

  Device* device_;
  std::vector<Part> parts_;
  uint64_t set_bytes_ = 0;
  Allocation memory_;
  Region all_;
};

size_t count_launches(const ReadyCase& ready, const Outcome& alone, uint64_t set_bytes) {
  const double kernels = std::max(alone.metric(kernel_count_metric).value_or(1), 1.0);
  const double wanted = std::min({graph_seconds / alone.metrics.at("time"), most_launches, most_kernels / kernels});
  const auto [used, total] = ready.device.memory_use();
  const uint64_t room = ready.measure.cache == Cache::warm
                            ? ready.device.info().l2_bytes / 2
                            : std::min(most_bytes, static_cast<uint64_t>(total - used) / 4);
  if (2 * set_bytes > room) throw CannotRetime("its buffers are too large to copy for each launch");
  return std::clamp<size_t>(static_cast<size_t>(wanted), 2, room / std::max<uint64_t>(set_bytes, 1));
}

}  // namespace

Timing time_in_graph(const ReadyCase& ready, Checker& checker, const Outcome& alone, const RoundTaker& sampler) {
  if (alone.is_ungated) throw CannotRetime("the host has a part in its time");
  BufferCopies copies(ready);
  const size_t launches = count_launches(ready, alone, copies.set_bytes());
  if (!checker.has_time_for(static_cast<unsigned>(launches * fewest_samples_for_interval), ready.measure.timeout / 4))
    throw CannotRetime("that would not fit in measure.timeout");

  Timing timing;
  try {
    copies.allocate(launches);
    const Action queue_graph = ready.device.timer()->capture(
        launches, [&] { checker.queue(); },
        [&](size_t set, uintptr_t address) { return copies.relocated(set, address); });
    size_t checked = 0;
    // L2 starts clean even under `cold`, since each launch already writes back the lines that the launch before it
    // left. A flush's dirty lines would be a further cost for the first few launches.
    const RoundRequest request{.cache = ready.measure.cache == Cache::warm ? Cache::warm : Cache::clean,
                               .restore =
                                   [&] {
                                     checker.start_afresh();
                                     copies.fill_from_buffers();
                                   },
                               .launch = queue_graph,
                               .check_each =
                                   [&] {
                                     for (size_t i = 0; i < std::min(launches, checks_for_each_sample); ++i) {
                                       copies.give_results_to_buffers(checked++ % launches);
                                       checker.check_results();
                                     }
                                   },
                               .check_round = [](const std::vector<Difference>& /*none*/) {}};
    // The first launch of a graph uploads it, which cannot be done behind a gate.
    request.restore();
    ready.device.run(queue_graph);
    request.check_each();
    timing = sampler(request, static_cast<double>(launches) * alone.metrics.at("time"));
  } catch (const CaseEnded& ended) {
    if (ended.status() == Status::failed) throw;
    throw CannotRetime(
        ended.status() == Status::skipped
            ? ended.what()
            : "its results are wrong there, as they are if it keeps pointers or state outside its kernels' arguments");
  }
  for (double& time : timing.samples.times) time /= static_cast<double>(launches);
  timing.unsampled.tick /= static_cast<double>(launches);
  timing.unsampled.is_in_graph = true;
  return timing;
}

}  // namespace warpsweep
