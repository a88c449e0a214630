// The driver's functions that map physical pages at chosen addresses.
#pragma once

#include "device/device.hpp"
#include "gpu/driver.hpp"
#include "gpu/handles.hpp"

namespace warpsweep::cuda {

struct VirtualMemory {
  PFN_cuMemAddressReserve_v10020 reserve = WARPSWEEP_DRIVER(cuMemAddressReserve, 10020);
  PFN_cuMemAddressFree_v10020 unreserve = WARPSWEEP_DRIVER(cuMemAddressFree, 10020);
  PFN_cuMemCreate_v10020 create = WARPSWEEP_DRIVER(cuMemCreate, 10020);
  PFN_cuMemRelease_v10020 release = WARPSWEEP_DRIVER(cuMemRelease, 10020);
  PFN_cuMemUnmap_v10020 unmap = WARPSWEEP_DRIVER(cuMemUnmap, 10020);
};
const VirtualMemory& virtual_memory();

CUmemAllocationProp memory_of_gpu(int ordinal);
// The size of the smallest piece that can be mapped. 0 if the driver cannot map memory this way.
uint64_t page_bytes_of(int ordinal);
// Maps the pages for the GPU to read and write. Throws CaseEnded.
void map_pages(CUdeviceptr address, uint64_t bytes, CUmemGenericAllocationHandle pages, int ordinal);

inline std::byte* pointer_to(uintptr_t address) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver's addresses are numbers.
  return reinterpret_cast<std::byte*>(address);
}

// Implements Device::allocate_fenced, which has the contract.
FencedMemory allocate_fenced(uint64_t bytes, int ordinal);

}  // namespace warpsweep::cuda
