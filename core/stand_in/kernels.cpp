// The calls that nvcc's generated code makes to register a file's kernels and variables, and the calls that launch a
// kernel or ask about one. A "twin" is the host function or variable whose address stands for a device symbol.
#include <algorithm>
#include <array>
#include <cstring>
#include <deque>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "state.hpp"

namespace ws::runtime {
namespace {

constexpr size_t usual_shared_bytes = 48 << 10;
constexpr int most_portable_cluster_blocks = 8;

struct Registered {
  ws_ptx_symbol symbol{};
  size_t bytes = 0;  // A variable's size, or the dynamic shared memory that a kernel has been allowed.
};

struct Registry {
  std::deque<ws_ptx_symbol> files;
  std::map<const void*, Registered> by_host_twin;
  std::map<void**, ws_ptx_symbol> managed_pointers;
};

// The plugin's static constructors fill the registry.
Registry& registry() {
  static Registry all;
  return all;
}

template <class T>
T field_at(const char* start, size_t offset) {
  T field;
  std::memcpy(&field, start + offset, sizeof field);
  return field;
}

// Finds the PTX in a fat binary. The wrapper points to a header, which entries follow. Each entry gives its kind, the
// size of its own header, and the size of its contents.
ws_ptx_symbol ptx_in(const void* wrapper) {
  constexpr uint16_t ptx_kind = 1;
  const auto* header = field_at<const char*>(static_cast<const char*>(wrapper), 8);
  const char* entry = header + field_at<uint16_t>(header, 6);
  for (const char* end = entry + field_at<uint64_t>(header, 8); entry < end;) {
    const char* contents = entry + field_at<uint32_t>(entry, 4);
    const auto bytes = field_at<uint64_t>(entry, 8);
    if (field_at<uint16_t>(entry, 0) == ptx_kind) return {contents, strnlen(contents, bytes), nullptr};
    entry = contents + bytes;
  }
  return {"", 0, nullptr};
}

uint32_t target_of(std::string_view ptx) {
  constexpr std::string_view directive = ".target sm_";
  const size_t start = ptx.find(directive);
  return start == std::string_view::npos
             ? 0
             : static_cast<uint32_t>(std::strtoul(&ptx[start + directive.size()], nullptr, 10));
}

ws_ptx_symbol symbol_in(void** file, const char* name) {
  ws_ptx_symbol symbol = *reinterpret_cast<ws_ptx_symbol*>(file);
  symbol.name = name;
  return symbol;
}

// `body` is given the kernel, the launch, and the kernel's facts for the launch's shape.
template <class Body>
cudaError_t with_kernel(const void* function, const cudaLaunchConfig_t& config, const Body& body) {
  return with_emulator([&] {
    const auto found = registry().by_host_twin.find(function);
    if (found == registry().by_host_twin.end()) return cudaErrorInvalidDeviceFunction;
    ws_ptx_launch launch{.size = sizeof launch,
                         .grid = {config.gridDim.x, config.gridDim.y, config.gridDim.z},
                         .block = {config.blockDim.x, config.blockDim.y, config.blockDim.z},
                         .shared_bytes = config.dynamicSmemBytes,
                         .kernel = found->second.symbol,
                         .stream = handle_of(config.stream)};
    ws_kernel facts{.size = sizeof facts};
    if (emulator->kernel_facts(emulator->self, &launch, &facts) != WS_OK) return cudaErrorLaunchFailure;
    return body(found->second, launch, facts);
  });
}

size_t allowed_shared_bytes(const Registered& kernel, size_t static_bytes) {
  return kernel.bytes > 0 ? kernel.bytes : usual_shared_bytes - std::min(static_bytes, usual_shared_bytes);
}

void take(const cudaLaunchAttribute& attribute, ws_ptx_launch& launch) {
  const cudaLaunchAttributeValue& value = attribute.val;
  if (attribute.id == cudaLaunchAttributeCooperative) launch.is_cooperative = value.cooperative != 0 ? 1 : 0;
  if (attribute.id == cudaLaunchAttributeProgrammaticStreamSerialization)
    launch.starts_early = value.programmaticStreamSerializationAllowed != 0 ? 1 : 0;
  if (attribute.id == cudaLaunchAttributeClusterDimension)
    std::ranges::copy(std::array{value.clusterDim.x, value.clusterDim.y, value.clusterDim.z}, launch.cluster);
}

cudaError_t launch(const void* function, const cudaLaunchConfig_t& config, void** arguments, bool is_cooperative) {
  return with_kernel(function, config, [&](const Registered& kernel, ws_ptx_launch& launch, const ws_kernel& facts) {
    if (launch.shared_bytes > allowed_shared_bytes(kernel, facts.shared_bytes - launch.shared_bytes))
      return cudaErrorInvalidValue;
    launch.is_cooperative = is_cooperative ? 1 : 0;
    for (const cudaLaunchAttribute& attribute : std::span(config.attrs, config.numAttrs)) take(attribute, launch);
    if (launch.is_cooperative != 0 &&
        uint64_t{launch.grid[0]} * launch.grid[1] * launch.grid[2] > facts.blocks_per_sm * device.sms)
      return cudaErrorCooperativeLaunchTooLarge;
    launch.arguments = arguments;
    return emulator->launch_ptx(emulator->self, &launch) == WS_OK ? cudaSuccess : cudaErrorLaunchFailure;
  });
}

// The configurations of the <<<>>> launches whose arguments are still being evaluated.
thread_local std::vector<cudaLaunchConfig_t> pushed_configs;

}  // namespace

char* find_variable(const void* symbol, size_t* bytes) {
  const auto found = registry().by_host_twin.find(symbol);
  if (found == registry().by_host_twin.end()) return nullptr;
  *bytes = found->second.bytes;
  return static_cast<char*>(emulator->find_variable(emulator->self, &found->second.symbol));
}

}  // namespace ws::runtime

using namespace ws::runtime;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): CUDA's headers have their own names.
extern "C" {

void ws_use_emulator(const ws_device* given) {
  std::memcpy(&device, given, std::min<size_t>(given->size, sizeof device));
  emulator = given->emulator;
  if (compute_capability == 0) compute_capability = 90;
  device.shared_bytes_per_block = warpsweep::sm_limits_of(compute_capability).shared_bytes_per_block;
  for (const auto& [pointer, symbol] : registry().managed_pointers)
    *pointer = emulator->find_variable(emulator->self, &symbol);
}

int ws_refuse_call(const char* name) { return refuse(("a call to `" + std::string(name) + "`").c_str()); }

void** __cudaRegisterFatBinary(void* wrapper) {
  ws_ptx_symbol& file = registry().files.emplace_back(ptx_in(wrapper));
  compute_capability = std::max(compute_capability, target_of({file.ptx, file.ptx_bytes}));
  return reinterpret_cast<void**>(&file);
}
void __cudaRegisterFatBinaryEnd(void** /*file*/) {}
void __cudaUnregisterFatBinary(void** /*file*/) {}
char __cudaInitModule(void** /*file*/) { return 1; }

// Registers a file of relocatable device code.
void ws_register_linked(void (*register_symbols)(void**), void* wrapper) {
  register_symbols(__cudaRegisterFatBinary(wrapper));
}

void __cudaRegisterFunction(void** file, const char* twin, char* /*device_name*/, const char* name, ...) {
  registry().by_host_twin[twin] = {symbol_in(file, name)};
}
void __cudaRegisterVar(void** file, char* twin, char* /*device_name*/, const char* name, int is_extern, size_t bytes,
                       ...) {
  if (is_extern == 0) registry().by_host_twin[twin] = {symbol_in(file, name), bytes};
}
void __cudaRegisterManagedVar(void** file, void** pointer, char* /*device_name*/, const char* name, ...) {
  registry().managed_pointers[pointer] = symbol_in(file, name);
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes, cudaStream_t stream) {
  pushed_configs.push_back({grid, block, shared_bytes, stream});
  return 0;
}
cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, size_t* shared_bytes, void* stream) {
  if (pushed_configs.empty()) return fail(cudaErrorMissingConfiguration);
  const cudaLaunchConfig_t config = pushed_configs.back();
  pushed_configs.pop_back();
  *grid = config.gridDim;
  *block = config.blockDim;
  *shared_bytes = config.dynamicSmemBytes;
  *static_cast<cudaStream_t*>(stream) = config.stream;
  return cudaSuccess;
}

// A kernel's handle is the address of its twin on the host.
cudaError_t __cudaGetKernel(const void** handle, const void* function) {
  *handle = function;
  return cudaSuccess;
}
cudaError_t __cudaLaunchKernel(const void* handle, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                               cudaStream_t stream) {
  return launch(handle, {grid, block, shared_bytes, stream}, arguments, false);
}
cudaError_t cudaLaunchKernel(const void* function, dim3 grid, dim3 block, void** arguments, size_t shared_bytes,
                             cudaStream_t stream) {
  return launch(function, {grid, block, shared_bytes, stream}, arguments, false);
}
cudaError_t cudaLaunchCooperativeKernel(const void* function, dim3 grid, dim3 block, void** arguments,
                                        size_t shared_bytes, cudaStream_t stream) {
  return launch(function, {grid, block, shared_bytes, stream}, arguments, true);
}
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t* config, const void* function, void** arguments) {
  return launch(function, *config, arguments, false);
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* function) {
  return with_kernel(function, {}, [&](const Registered& kernel, const ws_ptx_launch&, const ws_kernel& facts) {
    *attributes = {};
    attributes->sharedSizeBytes = facts.shared_bytes;
    attributes->maxThreadsPerBlock = static_cast<int>(facts.max_threads);
    attributes->maxDynamicSharedSizeBytes = static_cast<int>(allowed_shared_bytes(kernel, facts.shared_bytes));
    attributes->ptxVersion = attributes->binaryVersion = static_cast<int>(compute_capability);
    return cudaSuccess;
  });
}
cudaError_t cudaFuncSetAttribute(const void* function, cudaFuncAttribute attribute, int value) {
  return with_kernel(function, {}, [&](Registered& kernel, const ws_ptx_launch&, const ws_kernel& facts) {
    if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize) return cudaSuccess;
    if (value < 0 || facts.shared_bytes + static_cast<size_t>(value) > device.shared_bytes_per_block)
      return cudaErrorInvalidValue;
    kernel.bytes = static_cast<size_t>(value);
    return cudaSuccess;
  });
}
cudaError_t cudaFuncSetCacheConfig(const void* /*function*/, cudaFuncCache /*preference*/) { return cudaSuccess; }
cudaError_t cudaFuncGetName(const char** name, const void* function) {
  return with_kernel(function, {}, [&](const Registered& kernel, const ws_ptx_launch&, const ws_kernel&) {
    *name = kernel.symbol.name;
    return cudaSuccess;
  });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int* blocks, const void* function, int threads,
                                                          size_t shared_bytes) {
  return with_kernel(function, {1, static_cast<unsigned>(threads), shared_bytes},
                     [&](const Registered&, const ws_ptx_launch&, const ws_kernel& facts) {
                       *blocks = static_cast<int>(facts.blocks_per_sm);
                       return cudaSuccess;
                     });
}
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int* blocks, const void* function, int threads,
                                                                   size_t shared_bytes, unsigned /*flags*/) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, function, threads, shared_bytes);
}

cudaError_t cudaOccupancyMaxPotentialClusterSize(int* blocks, const void* /*function*/,
                                                 const cudaLaunchConfig_t* /*config*/) {
  *blocks = most_portable_cluster_blocks;
  return cudaSuccess;
}
cudaError_t cudaOccupancyMaxActiveClusters(int* clusters, const void* function, const cudaLaunchConfig_t* config) {
  return with_kernel(function, *config, [&](const Registered&, ws_ptx_launch& launch, const ws_kernel& facts) {
    for (const cudaLaunchAttribute& attribute : std::span(config->attrs, config->numAttrs)) take(attribute, launch);
    const uint32_t blocks = std::max(launch.cluster[0] * launch.cluster[1] * launch.cluster[2], 1U);
    *clusters = static_cast<int>((facts.blocks_per_sm * device.sms + blocks - 1) / blocks);
    return cudaSuccess;
  });
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
