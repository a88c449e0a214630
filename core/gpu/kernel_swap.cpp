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

const char* name_of(CUfunction kernel) {
  const char* name = nullptr;
  require_swapped(modules().name_of(&name, kernel), "a kernel's name cannot be read");
  return name;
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

  void run(const Action& launch) override {
    CapturedGraph graph(*streams_, 1, launch);
    graph.edit_kernels([this](CUDA_KERNEL_NODE_PARAMS& kernel) { replace(kernel); });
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

  void replace(CUDA_KERNEL_NODE_PARAMS& kernel) {
    const char* name = name_of(kernel.func);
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
};

}  // namespace

std::vector<LaunchedKernel> list_kernels(Streams& streams, const Action& launch) {
  std::map<std::string, uint64_t> most_threads;
  CapturedGraph(streams, 1, launch).edit_kernels([&](const CUDA_KERNEL_NODE_PARAMS& kernel) {
    uint64_t& threads = most_threads[name_of(kernel.func)];
    threads = std::max(threads, uint64_t{kernel.blockDimX} * kernel.blockDimY * kernel.blockDimZ);
  });
  std::vector<LaunchedKernel> kernels;
  kernels.reserve(most_threads.size());
  for (const auto& [name, threads] : most_threads) kernels.push_back({name, threads});
  return kernels;
}

std::unique_ptr<KernelSwap> make_kernel_swap(Streams& streams, const std::vector<Replacement>& replacements) {
  return std::make_unique<GraphKernelSwap>(streams, replacements);
}

}  // namespace warpsweep::cuda
