#include "gpu/kernel_swap.hpp"

#include <cudaTypedefs.h>

#include <list>

#include "gpu/graph.hpp"

namespace warpsweep::cuda {
namespace {

// A plugin has its own copy of the CUDA runtime, so only the driver API knows the plugin's kernels.
struct ModuleFunctions {
  PFN_cuModuleLoadData_v2000 load = driver_function<decltype(load)>("cuModuleLoadData");
  PFN_cuModuleUnload_v2000 unload = driver_function<decltype(unload)>("cuModuleUnload");
  PFN_cuModuleGetFunction_v2000 function = driver_function<decltype(function)>("cuModuleGetFunction");
  PFN_cuModuleGetGlobal_v3020 variable = driver_function<decltype(variable)>("cuModuleGetGlobal");
  PFN_cuFuncGetName_v12030 name_of = driver_function<decltype(name_of)>("cuFuncGetName");
  PFN_cuFuncGetModule_v11000 module_of = driver_function<decltype(module_of)>("cuFuncGetModule");
  PFN_cuFuncGetAttribute_v2020 attribute = driver_function<decltype(attribute)>("cuFuncGetAttribute");
  PFN_cuFuncSetAttribute_v9000 set_attribute = driver_function<decltype(set_attribute)>("cuFuncSetAttribute");
  PFN_cuMemcpyDtoDAsync_v3020 copy = driver_function<decltype(copy)>("cuMemcpyDtoDAsync");
};

const ModuleFunctions& modules() {
  static const ModuleFunctions functions;
  return functions;
}

void require_swapped(CUresult result, const char* what) {
  if (result != CUDA_SUCCESS) throw CannotCapture(what);
}

// A replacement has its own copy of each __device__ and __constant__ variable.
struct VariablePair {
  CUdeviceptr original = 0, replacement = 0;
  size_t bytes = 0;
};

// Captures each launch into a graph, and changes the functions of the graph's nodes.
class GraphKernelSwap final : public KernelSwap {
 public:
  GraphKernelSwap(Streams& streams, const std::vector<Replacement>& replacements) : streams_(&streams) {
    for (const Replacement& replacement : replacements) {
      CUmodule module = nullptr;
      require_swapped(modules().load(&module, replacement.cubin.data()), "the driver cannot load the new kernels");
      loaded_.push_back({{module, modules().unload}, replacement.variables});
    }
  }

  std::vector<LaunchedKernel> run(const Action& launch) override {
    launched_.clear();
    CapturedGraph graph(*streams_, 1, launch);
    graph.edit_kernels([this](CUDA_KERNEL_NODE_PARAMS& kernel) { swap(kernel); });
    if (!variables_.empty())
      graph.relocate([this](size_t /*launch*/, uintptr_t address) { return relocated(address); });
    const Action queue_graph = graph.instantiate();
    for (const auto& [original, replacement, bytes] : variables_) copy(replacement, original, bytes);
    try {
      queue_graph();
    } catch (const CaseEnded& refused) {
      throw CannotCapture(refused.what());
    }
    check(cudaDeviceSynchronize());
    for (const auto& [original, replacement, bytes] : variables_) copy(original, replacement, bytes);
    return launched_;
  }

 private:
  struct Loaded {
    std::unique_ptr<CUmod_st, PFN_cuModuleUnload_v2000> module;
    std::vector<std::string> unpaired_variables;
  };

  void copy(CUdeviceptr to, CUdeviceptr from, size_t bytes) const {
    require_swapped(modules().copy(to, from, bytes, streams_->main()), "a variable cannot be copied");
  }

  [[nodiscard]] uintptr_t relocated(uintptr_t address) const {
    for (const auto& [original, replacement, bytes] : variables_) {
      if (address - original < bytes) return replacement + (address - original);
    }
    return address;
  }

  void note(const std::string& name, uint64_t threads) {
    const auto known = std::ranges::find(launched_, name, &LaunchedKernel::name);
    LaunchedKernel& kernel = known != launched_.end() ? *known : launched_.emplace_back(LaunchedKernel{name});
    kernel.threads = std::max(kernel.threads, threads);
  }

  // The compiler's own tables, which no one can look up, are the same in both modules.
  void pair_variables(Loaded& loaded, CUfunction original_kernel) {
    CUmodule original = nullptr;
    for (const std::string& name : std::exchange(loaded.unpaired_variables, {})) {
      require_swapped(modules().module_of(&original, original_kernel), "a kernel's variables cannot be found");
      VariablePair pair;
      if (modules().variable(&pair.original, &pair.bytes, original, name.c_str()) == CUDA_SUCCESS &&
          modules().variable(&pair.replacement, nullptr, loaded.module.get(), name.c_str()) == CUDA_SUCCESS)
        variables_.push_back(pair);
    }
  }

  void swap(CUDA_KERNEL_NODE_PARAMS& kernel) {
    const char* name = nullptr;
    require_swapped(modules().name_of(&name, kernel.func), "a kernel's name cannot be read");
    note(name, uint64_t{kernel.blockDimX} * kernel.blockDimY * kernel.blockDimZ);
    for (Loaded& loaded : loaded_) {
      CUfunction replacement = nullptr;
      if (modules().function(&replacement, loaded.module.get(), name) != CUDA_SUCCESS) continue;
      pair_variables(loaded, kernel.func);
      for (const CUfunction_attribute attribute :
           {CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
            CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED}) {
        if (int value = 0; modules().attribute(&value, attribute, kernel.func) == CUDA_SUCCESS)
          modules().set_attribute(replacement, attribute, value);
      }
      kernel.func = replacement;
      kernel.kern = nullptr;
      return;
    }
  }

  Streams* streams_;
  std::list<Loaded> loaded_;
  std::vector<VariablePair> variables_;
  std::vector<LaunchedKernel> launched_;
};

}  // namespace

std::unique_ptr<KernelSwap> make_kernel_swap(Streams& streams, const std::vector<Replacement>& replacements) {
  return std::make_unique<GraphKernelSwap>(streams, replacements);
}

}  // namespace warpsweep::cuda
