#include "gpu/properties.hpp"

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include <fstream>

#include "gpu/kernels.hpp"

namespace warpsweep::cuda {
namespace {

int driver_version() {
  int version = 0;
  cudaDriverGetVersion(&version);
  return version;
}

std::string version_text(int version) { return fmt::format("{}.{}", version / 1000, version % 1000 / 10); }

// The same text as nvidia-smi's.
std::string uuid_text(const cudaUUID_t& uuid) {
  std::string text = "GPU";
  for (size_t i = 0; i < sizeof uuid.bytes; ++i) {
    if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10) text += '-';
    text += fmt::format("{:02x}", static_cast<unsigned char>(uuid.bytes[i]));
  }
  return text;
}

std::string driver_text(int cuda_version) {
  std::string release;
  std::ifstream("/sys/module/nvidia/version") >> release;
  return fmt::format("{}{}CUDA {}", release, release.empty() ? "" : ", ", version_text(cuda_version));
}

Dim3 to_dim3(const int* sides) {
  return {static_cast<uint64_t>(sides[0]), static_cast<uint64_t>(sides[1]), static_cast<uint64_t>(sides[2])};
}

}  // namespace

int count_gpus() {
  // With no driver at all, every other CUDA call would say that the driver is too old.
  if (driver_version() == 0) throw NoDevice("no GPU can be used: this machine has no NVIDIA driver");
  int count = 0;
  const cudaError_t error = cudaGetDeviceCount(&count);
  if (error == cudaErrorInsufficientDriver) {
    throw NoDevice(
        fmt::format("no GPU can be used: the driver supports CUDA {}, and this warpsweep was built with {}; "
                    "update the driver, or rebuild with the older toolkit (-DCMAKE_CUDA_COMPILER)",
                    version_text(driver_version()), version_text(CUDART_VERSION)));
  }
  if (error != cudaSuccess) throw NoDevice(fmt::format("no GPU can be used: {}", cudaGetErrorString(error)));
  return count;
}

Properties start_gpu(int ordinal) {
  const auto require = [&](cudaError_t error) {
    if (error != cudaSuccess)
      throw NoDevice(fmt::format("GPU {} cannot be used: {}", ordinal, cudaGetErrorString(error)));
  };
  require(cudaSetDevice(ordinal));
  cudaDeviceProp gpu{};
  require(cudaGetDeviceProperties(&gpu, ordinal));
  const cudaError_t loading = load_own_kernels();
  if (loading != cudaSuccess && loading != cudaErrorMemoryAllocation) {
    throw NoDevice(
        fmt::format("this warpsweep has no code for GPU {0}, the {1} ({2}); rebuild warpsweep with "
                    "-DCMAKE_CUDA_ARCHITECTURES={3}{4}",
                    ordinal, gpu.name, cudaGetErrorString(loading), gpu.major, gpu.minor));
  }
  require(loading);
  const auto hertz = [&](cudaDeviceAttr attribute) {
    int kilohertz = 0;
    require(cudaDeviceGetAttribute(&kilohertz, attribute, ordinal));
    return 1e3 * kilohertz;
  };
  return {{.kind = DeviceKind::cuda,
           .name = gpu.name,
           .uuid = uuid_text(gpu.uuid),
           .driver = driver_text(driver_version()),
           .compute_capability = static_cast<uint32_t>(10 * gpu.major + gpu.minor),
           .sms = static_cast<uint32_t>(gpu.multiProcessorCount),
           .l2_bytes = static_cast<uint64_t>(gpu.l2CacheSize),
           // An integrated GPU reports a memory clock that is not its memory's.
           .peak_bandwidth = gpu.integrated != 0 ? 0 : 2 * hertz(cudaDevAttrMemoryClockRate) * gpu.memoryBusWidth / 8,
           .peak_sm_clock = hertz(cudaDevAttrClockRate)},
          {.block = to_dim3(gpu.maxThreadsDim),
           .grid = to_dim3(gpu.maxGridSize),
           .threads_per_block = static_cast<uint64_t>(gpu.maxThreadsPerBlock),
           .shared_bytes_per_block = gpu.sharedMemPerBlockOptin,
           .threads_per_sm = static_cast<uint64_t>(gpu.maxThreadsPerMultiProcessor),
           .blocks_per_sm = static_cast<uint64_t>(gpu.maxBlocksPerMultiProcessor),
           .registers_per_sm = static_cast<uint64_t>(gpu.regsPerMultiprocessor)}};
}

}  // namespace warpsweep::cuda
