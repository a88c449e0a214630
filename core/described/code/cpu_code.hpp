// Runs a `cpu` reference or a `setup`, on copies of the buffers in the host's memory.
#pragma once

#include "described/provider.hpp"

namespace warpsweep {

// It lies between two margins of zeros, so that code which overruns the buffer is named, and harms nothing.
struct CpuBuffer {
  const BufferDescription* description;
  Allocation memory;
  std::byte* data;
  uint64_t size, element_bytes;

  [[nodiscard]] std::string_view bytes() const { return {reinterpret_cast<const char*>(data), size}; }
  [[nodiscard]] Region region() const { return {data, size, MemoryKind::pageable}; }
  // The buffer must outlive it.
  [[nodiscard]] Generator contents() const { return generator_of(bytes(), element_bytes); }
};

// Its contents are zeros.
CpuBuffer cpu_buffer_for(const CaseValues& values, const BufferDescription& buffer);

// "the reference `plain` of softmax rows=64", or the same for a `setup`.
std::string label_of_cpu_code(const CaseValues& values, const SpecCode& code);

// `buffers` are those that the code names. What `setup` leaves in them is kept in the cache, and so is a reference's
// answer if it took a while, so that no other process works it out again. Slow code shows its progress. Throws
// CaseEnded.
void run_on_cpu(const DescribedProvider& provider, const CaseValues& values, const SpecCode& code,
                const ws_device& device, uint64_t seed, const std::vector<CpuBuffer>& buffers);

}  // namespace warpsweep
