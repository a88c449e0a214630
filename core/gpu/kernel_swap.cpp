#include "gpu/kernel_swap.hpp"

#include <list>

#include "gpu/arguments.hpp"
#include "gpu/driver.hpp"
#include "gpu/driver_calls.hpp"
#include "gpu/handles.hpp"
#include "gpu/kernels.hpp"

namespace warpsweep::cuda {
namespace {

// A plugin has its own copy of the CUDA runtime, so only the driver API knows the plugin's kernels.
struct ModuleFunctions {
  PFN_cuModuleLoadData_v2000 load = WARPSWEEP_DRIVER(cuModuleLoadData, 2000);
  PFN_cuModuleUnload_v2000 unload = WARPSWEEP_DRIVER(cuModuleUnload, 2000);
  PFN_cuModuleGetFunction_v2000 function = WARPSWEEP_DRIVER(cuModuleGetFunction, 2000);
  PFN_cuModuleGetGlobal_v3020 variable = WARPSWEEP_DRIVER(cuModuleGetGlobal, 3020);
  PFN_cuFuncGetModule_v11000 module_of = WARPSWEEP_DRIVER(cuFuncGetModule, 11000);
  PFN_cuFuncGetAttribute_v2020 attribute = WARPSWEEP_DRIVER(cuFuncGetAttribute, 2020);
  PFN_cuFuncSetAttribute_v9000 set_attribute = WARPSWEEP_DRIVER(cuFuncSetAttribute, 9000);
  PFN_cuMemcpyDtoD_v3020 copy = WARPSWEEP_DRIVER(cuMemcpyDtoD, 3020);
};

const ModuleFunctions& modules() {
  static const ModuleFunctions functions;
  return functions;
}

void require_swapped(bool holds, const char* why_not) {
  if (!holds) throw CannotWatch(why_not);
}

// NVIDIA does not promise that a launch takes what CUPTI's callback has written. So a launch of the runner's own has
// its arguments taken away, and must then be refused.
bool can_change_launches(const Device& device) {
  struct ArgumentThief final : DriverListener {
    void before(DriverLaunch& launch) override { launch.arguments = nullptr; }
    void after(const DriverLaunch& /*launch*/, CUresult /*result*/) override {}
  } thief;
  cudaError_t result = cudaSuccess;
  listen_during(thief, [&] { result = queue_reading(device.main_stream(), {}, 1); });
  cudaGetLastError();
  return result != cudaSuccess && queue_reading(device.main_stream(), {}, 1) == cudaSuccess;
}

// A replacement has its own copy of each __device__ and __constant__ variable.
struct VariablePair {
  CUdeviceptr original = 0, replacement = 0;
  size_t bytes = 0;
};

// Changes each launch's function as the launch reaches the driver. So the code around the launches runs as it always
// does: it may wait, allocate, and use any stream.
class DriverKernelSwap final : public KernelSwap, DriverListener {
 public:
  DriverKernelSwap(Device& device, const std::vector<Replacement>& replacements) : device_(&device) {
    static const bool can_change = can_change_launches(device);
    require_swapped(can_change, "this driver does not let a launch be changed");
    for (const Replacement& replacement : replacements) {
      CUmodule module = nullptr;
      require_swapped(modules().load(&module, replacement.cubin.data()) == CUDA_SUCCESS,
                      "the driver cannot load the new kernels");
      loaded_.push_back({{module, modules().unload}, replacement.variables});
    }
  }

  void run(const Action& launch) override {
    device_->run([&] { listen_during(*this, launch); });
  }

 private:
  struct Loaded {
    std::unique_ptr<CUmod_st, PFN_cuModuleUnload_v2000> module;
    std::vector<std::string> unpaired_variables;
    std::vector<VariablePair> variables{};
  };

  void before(DriverLaunch& launch) override {
    CUfunction replacement = nullptr;
    const auto loaded = std::ranges::find_if(loaded_, [&](const Loaded& one) {
      return modules().function(&replacement, one.module.get(), launch.name) == CUDA_SUCCESS;
    });
    replacing_ = nullptr;
    if (loaded == loaded_.end()) return;
    pair_variables(*loaded, launch.function);
    for (const CUfunction_attribute attribute :
         {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
          CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED}) {
      if (int value = 0; modules().attribute(&value, attribute, launch.function) == CUDA_SUCCESS)
        modules().set_attribute(replacement, attribute, value);
    }
    if (!loaded->variables.empty()) share_variables(*loaded, launch);
    launch.handle = replacement;
    replacing_ = &*loaded;
  }

  void after(const DriverLaunch& /*launch*/, CUresult result) override {
    if (replacing_ == nullptr) return;
    require_swapped(!is_refusal(result), "the driver refuses to launch a new kernel");
    copy_variables(*replacing_, &VariablePair::original, &VariablePair::replacement);
  }

  // The compiler's own tables, which no one can look up, are the same in both modules.
  static void pair_variables(Loaded& loaded, CUfunction original_kernel) {
    CUmodule original = nullptr;
    for (const std::string& name : std::exchange(loaded.unpaired_variables, {})) {
      require_swapped(modules().module_of(&original, original_kernel) == CUDA_SUCCESS,
                      "a kernel's variables cannot be found");
      VariablePair pair;
      if (modules().variable(&pair.original, &pair.bytes, original, name.c_str()) == CUDA_SUCCESS &&
          modules().variable(&pair.replacement, nullptr, loaded.module.get(), name.c_str()) == CUDA_SUCCESS)
        loaded.variables.push_back(pair);
    }
  }

  // An argument may point to a variable too.
  void share_variables(const Loaded& loaded, DriverLaunch& launch) {
    require_swapped(!launch.is_captured && launch.arguments != nullptr, "a kernel's variables cannot be copied");
    require_swapped(WARPSWEEP_DRIVER(cuFuncGetParamInfo, 12040) != nullptr, "the driver is from before CUDA 12.4");
    arguments_.emplace(launch.function, launch.arguments, [&](uintptr_t address) -> uintptr_t {
      for (const auto& [original, replacement, bytes] : loaded.variables) {
        if (address - original < bytes) return replacement + (address - original);
      }
      return address;
    });
    launch.arguments = arguments_->pointers();
    copy_variables(loaded, &VariablePair::replacement, &VariablePair::original);
  }

  // No kernel on any stream may run meanwhile. An error here is a kernel's trap, which lasts, and is reported later.
  static void copy_variables(const Loaded& loaded, CUdeviceptr VariablePair::*to, CUdeviceptr VariablePair::*from) {
    if (loaded.variables.empty()) return;
    cudaDeviceSynchronize();
    for (const VariablePair& pair : loaded.variables) modules().copy(pair.*to, pair.*from, pair.bytes);
    cudaDeviceSynchronize();
  }

  Device* device_;
  std::list<Loaded> loaded_;
  // Of the launch that the driver has in hand.
  const Loaded* replacing_ = nullptr;
  std::optional<RelocatedArguments> arguments_;
};

}  // namespace

std::unique_ptr<KernelSwap> make_kernel_swap(Device& device, const std::vector<Replacement>& replacements) {
  return std::make_unique<DriverKernelSwap>(device, replacements);
}

}  // namespace warpsweep::cuda
