// The main stream, and side streams that fork from it and join it again.
#pragma once

#include <map>
#include <vector>

#include "device/device.hpp"
#include "gpu/handles.hpp"

namespace warpsweep::cuda {

// CUDA's legacy default stream.
inline Stream default_stream() { return cudaStreamLegacy; }  // NOLINT(performance-no-int-to-ptr): CUDA's own constant.

// Owns the streams that a plugin launches on. Joining the side streams lets events on the main stream time all of them.
class Streams {
 public:
  explicit Streams(OwnedStream main) : main_(std::move(main)) {}

  [[nodiscard]] Stream main() const { return main_.get(); }
  // The main stream, CUDA's legacy default stream, and the side streams made so far.
  [[nodiscard]] std::vector<Stream> all() const;
  Stream side(uint32_t index);
  void order(Stream earlier, Stream later);
  // i + 1 for side stream i, and 0 for any other stream.
  [[nodiscard]] uint32_t number_of(Stream stream) const;

  // Records `start` on `stream`, runs the action, and makes `stream` wait for the side streams that the action used.
  void enclose(Stream stream, cudaEvent_t start, const Action& action);
  // Makes `stream` wait for all the work that is now queued on the device, on any stream. Does nothing with a
  // driver from before CUDA 12.5.
  void join_all(Stream stream);

 private:
  OwnedStream main_;
  OwnedEvent ordering_ = make_event(cudaEventDisableTiming);
  OwnedEvent everything_ = make_event(cudaEventDisableTiming);
  std::map<uint32_t, OwnedStream> sides_;
  std::vector<Stream> forked_;
  cudaEvent_t start_ = nullptr;
};

}  // namespace warpsweep::cuda
