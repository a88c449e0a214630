#include "gpu/virtual_memory.hpp"

#include "model/multiples.hpp"
#include "model/record.hpp"

namespace warpsweep::cuda {

const VirtualMemory& virtual_memory() {
  static const VirtualMemory functions;
  return functions;
}

CUmemAllocationProp memory_of_gpu(int ordinal) {
  CUmemAllocationProp properties{};
  properties.type = CU_MEM_ALLOCATION_TYPE_PINNED;
  properties.location.type = CU_MEM_LOCATION_TYPE_DEVICE;
  properties.location.id = ordinal;
  return properties;
}

uint64_t page_bytes_of(int ordinal) {
  const auto granularity = WARPSWEEP_DRIVER(cuMemGetAllocationGranularity, 10020);
  const CUmemAllocationProp properties = memory_of_gpu(ordinal);
  size_t page = 0;
  return granularity != nullptr && granularity(&page, &properties, CU_MEM_ALLOC_GRANULARITY_MINIMUM) == CUDA_SUCCESS
             ? page
             : 0;
}

void map_pages(CUdeviceptr address, uint64_t bytes, CUmemGenericAllocationHandle pages, int ordinal) {
  const auto map = WARPSWEEP_DRIVER(cuMemMap, 10020);
  const auto allow = WARPSWEEP_DRIVER(cuMemSetAccess, 10020);
  const CUmemAccessDesc access{memory_of_gpu(ordinal).location, CU_MEM_ACCESS_FLAGS_PROT_READWRITE};
  if (map(address, bytes, 0, pages, 0) != CUDA_SUCCESS || allow(address, bytes, &access, 1) != CUDA_SUCCESS)
    throw CaseEnded(Status::failed, "CUDA error: a buffer's memory cannot be mapped");
}

// The unmapped range on each side is as long as the buffer, so that an access far out of bounds traps too.
FencedMemory allocate_fenced(uint64_t bytes, int ordinal) {
  const uint64_t page = page_bytes_of(ordinal);
  if (page == 0) throw CaseEnded(Status::skipped, "the driver cannot map this GPU's memory page by page");
  const uint64_t mapped = std::max(rounded_up(bytes, page), page);
  const CUmemAllocationProp properties = memory_of_gpu(ordinal);
  CUdeviceptr range = 0;
  CUmemGenericAllocationHandle pages = 0;
  if (virtual_memory().reserve(&range, 3 * mapped, 0, 0, 0) != CUDA_SUCCESS) skip_for_memory(MemoryKind::device, bytes);
  const bool has_pages = virtual_memory().create(&pages, mapped, &properties, 0) == CUDA_SUCCESS;
  Allocation memory(pointer_to(range + mapped), [=](std::byte* /*data*/) {
    cudaDeviceSynchronize();  // As cudaFree does.
    virtual_memory().unmap(range + mapped, mapped);
    if (has_pages) virtual_memory().release(pages);
    virtual_memory().unreserve(range, 3 * mapped);
  });
  if (!has_pages) skip_for_memory(MemoryKind::device, bytes);
  map_pages(range + mapped, mapped, pages, ordinal);
  return {std::move(memory), mapped};
}

}  // namespace warpsweep::cuda
