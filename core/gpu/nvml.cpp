// NVML's library comes with the driver, but a toolkit may lack the header. So its functions are looked up by name.
#include "gpu/nvml.hpp"

#include <dlfcn.h>

#include <array>
#include <cmath>

#include "gpu/handles.hpp"

namespace warpsweep::cuda {
namespace {

template <class... Arguments>
bool call_nvml(const char* name, Arguments... arguments) {
  static void* const library = dlopen("libnvidia-ml.so.1", RTLD_NOW | RTLD_LOCAL);
  void* function = library == nullptr ? nullptr : dlsym(library, name);
  return function != nullptr && reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

// Null if there is no NVML.
void* nvml_handle(int ordinal) {
  std::array<char, 32> bus_id{};
  check(cudaDeviceGetPCIBusId(bus_id.data(), bus_id.size(), ordinal));
  void* gpu = nullptr;
  return call_nvml("nvmlInit_v2") && call_nvml("nvmlDeviceGetHandleByPciBusId_v2", bus_id.data(), &gpu) ? gpu : nullptr;
}

// From PCIe 3 on, a lane's rate starts at 8 GT/s and doubles with each generation, and 128 bits of each 130 are data.
double lane_bandwidth(unsigned generation) {
  if (generation < 3) return 250e6 * generation;
  return std::ldexp(1e9 * 128 / 130, static_cast<int>(generation) - 3);
}

}  // namespace

double pcie_bandwidth(int ordinal) {
  int is_coherent = 0;
  check(cudaDeviceGetAttribute(&is_coherent, cudaDevAttrHostNativeAtomicSupported, ordinal));
  void* gpu = is_coherent == 0 ? nvml_handle(ordinal) : nullptr;
  unsigned generation = 0;
  unsigned lanes = 0;
  const bool known = gpu != nullptr && call_nvml("nvmlDeviceGetMaxPcieLinkGeneration", gpu, &generation) &&
                     call_nvml("nvmlDeviceGetCurrPcieLinkWidth", gpu, &lanes);
  return known ? lanes * lane_bandwidth(generation) : 0;
}

EnergyCounter energy_counter_of(int ordinal) {
  const EnergyCounter counter = [gpu = nvml_handle(ordinal)] {
    unsigned long long millijoules = 0;
    const bool is_read = gpu != nullptr && call_nvml("nvmlDeviceGetTotalEnergyConsumption", gpu, &millijoules);
    return is_read ? 1e-3 * static_cast<double>(millijoules) : 0;
  };
  return counter() > 0 ? counter : EnergyCounter{};
}

}  // namespace warpsweep::cuda
