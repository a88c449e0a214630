#include "device/cuda/streams.hpp"

#include "model/text.hpp"

namespace warpsweep::cuda {

Stream Streams::side(uint32_t index) {
  OwnedStream& side = sides_[index];
  if (!side) side = make_stream();
  if (!contains(forked_, side.get())) {
    check(cudaStreamWaitEvent(side.get(), start_));
    forked_.push_back(side.get());
  }
  return side.get();
}

void Streams::order(Stream earlier, Stream later) {
  check(cudaEventRecord(ordering_.get(), earlier));
  check(cudaStreamWaitEvent(later, ordering_.get()));
}

uint32_t Streams::number_of(Stream stream) const {
  for (const auto& [index, side] : sides_) {
    if (side.get() == stream) return index + 1;
  }
  return 0;
}

void Streams::enclose(cudaEvent_t start, const Action& action) {
  start_ = start;
  forked_.clear();
  check(cudaEventRecord(start, main()));
  action();
  for (Stream side : forked_) order(side, main());
}

}  // namespace warpsweep::cuda
