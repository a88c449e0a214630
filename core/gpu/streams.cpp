#include "gpu/streams.hpp"

#include "gpu/driver.hpp"
#include "model/text.hpp"

namespace warpsweep::cuda {

std::vector<Stream> Streams::all() const {
  std::vector<Stream> streams{main(), default_stream()};
  for (const auto& [index, side] : sides_) streams.push_back(side.get());
  return streams;
}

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

void Streams::enclose(Stream stream, cudaEvent_t start, const Action& action) {
  start_ = start;
  forked_.clear();
  check(cudaEventRecord(start, stream));
  action();
  for (Stream side : forked_) order(side, stream);
}

void Streams::join_all(Stream stream) {
  const auto current_context = WARPSWEEP_DRIVER(cuCtxGetCurrent, 4000);
  const auto record_context = WARPSWEEP_DRIVER(cuCtxRecordEvent, 12050);
  CUcontext context = nullptr;
  if (current_context != nullptr && record_context != nullptr && current_context(&context) == CUDA_SUCCESS &&
      record_context(context, everything_.get()) == CUDA_SUCCESS)
    check(cudaStreamWaitEvent(stream, everything_.get()));
}

}  // namespace warpsweep::cuda
