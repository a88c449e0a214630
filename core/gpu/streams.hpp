// The main stream, and side streams that fork from it and join it again.
#pragma once

#include <map>
#include <vector>

#include "device/device.hpp"
#include "gpu/handles.hpp"

namespace warpsweep::cuda {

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

  // Records `start`, runs the action, and makes the main stream wait for the side streams that the action used.
  void enclose(cudaEvent_t start, const Action& action);
  // Makes the main stream wait for all the work that is now queued on the device, on any stream. Does nothing with a
  // driver from before CUDA 12.5.
  void join_all();

 private:
  OwnedStream main_;
  OwnedEvent ordering_ = make_event(cudaEventDisableTiming);
  OwnedEvent everything_ = make_event(cudaEventDisableTiming);
  std::map<uint32_t, OwnedStream> sides_;
  std::vector<Stream> forked_;
  cudaEvent_t start_ = nullptr;
};

}  // namespace warpsweep::cuda
