#include "gpu/cubin.hpp"

#include <fmt/format.h>
#include <warpsweep/abi.h>

#include <bit>

#include "gpu/driver.hpp"
#include "gpu/handles.hpp"

namespace warpsweep::cuda {
namespace {

dim3 narrowed(const Dim3& shape) { return {unsigned(shape.x), unsigned(shape.y), unsigned(shape.z)}; }

cudaLaunchConfig_t config_of(const KernelLaunch& launch) {
  return {
      .gridDim = narrowed(launch.grid), .blockDim = narrowed(launch.block), .dynamicSmemBytes = launch.shared_bytes};
}

class CubinKernel final : public LoadedKernel {
 public:
  CubinKernel(std::string cubin, const std::string& symbol, const Device& device)
      : cubin_(std::move(cubin)), device_(&device) {
    cudaLibrary_t library = nullptr;
    require_loaded(cudaLibraryLoadData(&library, cubin_.data(), nullptr, nullptr, 0, nullptr, nullptr, 0));
    library_.reset(library);
    require_loaded(cudaLibraryGetKernel(&kernel_, library, symbol.c_str()));
    require_loaded(cudaFuncGetAttributes(&attributes_, kernel_));
  }

  std::optional<Region> variable(const std::string& symbol) override {
    void* data = nullptr;
    size_t bytes = 0;
    if (cudaLibraryGetGlobal(&data, &bytes, library_.get(), symbol.c_str()) == cudaSuccess)
      return Region{static_cast<std::byte*>(data), bytes};
    cudaGetLastError();
    return {};
  }

  ws_kernel facts(const KernelLaunch& launch) override {
    const uint64_t all_shared_bytes = attributes_.sharedSizeBytes + launch.shared_bytes;
    int blocks_per_sm = 0;
    if (all_shared_bytes <= device_->limits().shared_bytes_per_block &&
        launch.block.volume() <= attributes_.maxThreadsPerBlock) {
      if (launch.shared_bytes > size_t(attributes_.maxDynamicSharedSizeBytes))
        check(cudaFuncSetAttribute(kernel_, cudaFuncAttributeMaxDynamicSharedMemorySize, int(launch.shared_bytes)));
      check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks_per_sm, kernel_, int(launch.block.volume()),
                                                          launch.shared_bytes));
    }
    const dim3 grid = narrowed(launch.grid);
    const dim3 block = narrowed(launch.block);
    return {sizeof(ws_kernel),
            WS_SWEPT_KERNEL,
            {grid.x, grid.y, grid.z},
            {block.x, block.y, block.z},
            uint32_t(attributes_.maxThreadsPerBlock),
            uint32_t(attributes_.numRegs),
            all_shared_bytes,
            attributes_.localSizeBytes,
            uint64_t(blocks_per_sm)};
  }

  void require_groups_fit(const KernelLaunch& launch, uint64_t blocks_per_sm) override {
    const Dim3& grid = launch.grid;
    const Dim3 own{uint64_t(attributes_.requiredClusterWidth), uint64_t(attributes_.requiredClusterHeight),
                   uint64_t(attributes_.requiredClusterDepth)};
    const Dim3 cluster = launch.cluster.value_or(own);
    if (own.volume() > 0 && cluster != own)
      throw CaseEnded(Status::skipped, fmt::format("the kernel's __cluster_dims__ are {}", to_text(own)));
    if (launch.cluster && device_->info().compute_capability < 90 && cluster.volume() > 1)
      throw CaseEnded(Status::skipped, "clusters need sm_90 or later");
    if (cluster.volume() > 1) {
      if (grid.x % cluster.x != 0 || grid.y % cluster.y != 0 || grid.z % cluster.z != 0) {
        throw CaseEnded(Status::skipped,
                        fmt::format("the grid {} is no multiple of the cluster, {}", to_text(grid), to_text(cluster)));
      }
      check(cudaFuncSetAttribute(kernel_, cudaFuncAttributeNonPortableClusterSizeAllowed, 1));
    }
    require_cooperative_grid_fits(launch, blocks_per_sm * device_->info().sms);
  }

  void queue(const KernelLaunch& launch, Stream stream) override {
    std::vector<void*> arguments;
    arguments.reserve(launch.arguments.size());
    for (const std::string& bytes : launch.arguments) arguments.push_back(const_cast<char*>(bytes.data()));
    std::vector<cudaLaunchAttribute> attributes;
    if (launch.is_cooperative)
      attributes.emplace_back(cudaLaunchAttribute{cudaLaunchAttributeCooperative}).val.cooperative = 1;
    if (const dim3 sides = narrowed(launch.cluster.value_or(Dim3{}));
        launch.cluster && device_->info().compute_capability >= 90)
      attributes.emplace_back(cudaLaunchAttribute{cudaLaunchAttributeClusterDimension}).val.clusterDim = {
          sides.x, sides.y, sides.z};
    cudaLaunchConfig_t config = config_of(launch);
    config.stream = stream;
    config.attrs = attributes.data();
    config.numAttrs = static_cast<unsigned>(attributes.size());
    const cudaError_t error = cudaLaunchKernelExC(&config, kernel_, arguments.data());
    if (error == cudaErrorInvalidClusterSize) {
      cudaGetLastError();
      throw CaseEnded(Status::skipped, "the cluster is above this GPU's limit for the kernel");
    }
    check(error);
  }

 private:
  void require_loaded(cudaError_t error) const {
    if (error == cudaErrorNoKernelImageForDevice) {
      throw CaseEnded(Status::skipped, fmt::format("the cubin was built for another GPU; this one is sm_{}",
                                                   device_->info().compute_capability));
    }
    check(error);
  }

  std::string cubin_;
  const Device* device_;
  std::unique_ptr<CUlib_st, cudaError_t (*)(cudaLibrary_t)> library_{nullptr, cudaLibraryUnload};
  cudaKernel_t kernel_ = nullptr;
  cudaFuncAttributes attributes_{};
};

}  // namespace

std::string encode_tensor_map(const TensorMap& map) {
  const auto encode = WARPSWEEP_DRIVER(cuTensorMapEncodeTiled, 12000);
  std::vector<uint64_t> strides = map.strides;
  strides.push_back(0);  // The driver refuses a null pointer, even for a map of one side.
  CUtensorMap encoded{};
  if (encode == nullptr ||
      encode(&encoded, CUtensorMapDataType(map.type), cuuint32_t(map.sizes.size()), std::bit_cast<void*>(map.address),
             map.sizes.data(), strides.data(), map.box.data(), map.steps.data(), CU_TENSOR_MAP_INTERLEAVE_NONE,
             CUtensorMapSwizzle(map.swizzle), CUtensorMapL2promotion(map.promotion),
             CUtensorMapFloatOOBfill(map.fills_with_nan)) != CUDA_SUCCESS)
    return "";
  return {reinterpret_cast<const char*>(&encoded), sizeof encoded};
}

std::unique_ptr<LoadedKernel> load_kernel(const std::string& cubin, const std::string& symbol, const Device& device) {
  return std::make_unique<CubinKernel>(cubin, symbol, device);
}

}  // namespace warpsweep::cuda
