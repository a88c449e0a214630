#include "capture/injected/holdings.hpp"

#include <cstring>

#include "gpu/driver.hpp"
#include "model/text.hpp"

namespace warpsweep::capture {
namespace {

// The modules that the present call of this thread has loaded, as indexes.
thread_local std::vector<size_t> new_modules;

// The driver's calls that give memory start with these parameters: `Address` is the address, or where to put that.
template <class Address>
struct FirstParameters {
  Address address;
  size_t bytes;
};

template <class Value>
Value first_of(const void* parameters) {
  return *static_cast<const Value*>(parameters);
}

CUmodule module_of(CUfunction function) {
  const auto find = WARPSWEEP_DRIVER(cuFuncGetModule, 11000);
  CUmodule module = nullptr;
  find(&module, function);
  return module;
}

// A map starts with its address, which cuTensorMapReplaceAddress may change. CUTLASS and Triton clear one bit of the
// second word, for a driver's sake.
std::string key_of_map(const void* bytes) {
  std::array<uint64_t, tensor_map_bytes / sizeof(uint64_t)> words{};
  std::memcpy(words.data(), bytes, tensor_map_bytes);
  words[0] = 0;
  words[1] &= ~(uint64_t{1} << 21);
  return {reinterpret_cast<const char*>(words.data()), tensor_map_bytes};
}

ProgramAllocation::Place place_of(uint64_t address, int ordinal) {
  const auto ask = WARPSWEEP_DRIVER(cuPointerGetAttributes, 7000);
  std::array attributes{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                        CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  int type = 0, is_managed = 0, owner = 0;
  std::array<void*, attributes.size()> answers{&type, &is_managed, &owner};
  ask(attributes.size(), attributes.data(), answers.data(), address);
  using enum ProgramAllocation::Place;
  return is_managed != 0 ? device : type != CU_MEMORYTYPE_DEVICE ? host : owner == ordinal ? device : other_gpu;
}

}  // namespace

void Holdings::note_module(std::string_view cubin) {
  const std::scoped_lock lock(mutex_);
  new_modules.push_back(modules_.size());
  modules_.push_back({std::string(cubin)});
}

// Triton gives each of a kernel's configurations a module of its own, so a symbol does not tell which module is meant.
void Holdings::name_new_modules(const CUpti_CallbackData& call) {
  const std::vector<size_t> loaded = std::exchange(new_modules, {});
  if (loaded.size() != 1) return;
  const std::string_view name = cuda::name_of(call);
  CUmodule handle = nullptr;
  if (name.starts_with("cuModuleLoad") || name == "cuLibraryGetModule") {
    handle = *first_of<CUmodule*>(call.functionParams);
  } else if (name == "cuKernelGetFunction" || name == "cuModuleGetFunction") {
    handle = module_of(*first_of<CUfunction*>(call.functionParams));
  } else if (const std::optional<cuda::DriverLaunch> launch = cuda::launch_in(call)) {
    handle = module_of(cuda::function_of(launch->handle));
  }
  const std::scoped_lock lock(mutex_);
  modules_[loaded.front()].handle = handle;
}

void Holdings::note_memory(std::string_view name, const void* parameters) {
  constexpr std::array sized{"cuMemAlloc",     "cuMemAllocManaged", "cuMemAllocAsync", "cuMemAllocFromPoolAsync",
                             "cuMemAllocHost", "cuMemHostAlloc"};
  if (contains(sized, name)) {
    const auto [address, bytes] = first_of<FirstParameters<uint64_t*>>(parameters);
    if (bytes > 0) held_[*address] = {bytes};
  } else if (name == "cuMemAllocPitch" || name == "cuIpcOpenMemHandle") {
    held_[*first_of<uint64_t*>(parameters)] = {};
  } else if (name == "cuMemMap" || name == "cuMemHostRegister") {
    const auto [address, bytes] = first_of<FirstParameters<uint64_t>>(parameters);
    held_[address] = {bytes, name == "cuMemMap"};
  } else if (name == "cuMemUnmap") {
    const auto [address, bytes] = first_of<FirstParameters<uint64_t>>(parameters);
    held_.erase(held_.lower_bound(address), held_.lower_bound(address + bytes));
  } else if (name.starts_with("cuMemFree") || name == "cuMemHostUnregister" || name == "cuIpcCloseMemHandle") {
    held_.erase(first_of<uint64_t>(parameters));
  }
}

// Any other map is captured as plain bytes that start with a pointer.
void Holdings::note_map(const cuTensorMapEncodeTiled_params& encoded) {
  constexpr size_t most_maps = 100'000;
  const auto address = reinterpret_cast<uintptr_t>(encoded.globalAddress);
  if (first_of<uint64_t>(encoded.tensorMap) != address || encoded.interleave != CU_TENSOR_MAP_INTERLEAVE_NONE ||
      encoded.tensorDataType >= tensor_map_types.size() || encoded.swizzle >= swizzle_bytes.size())
    return;
  if (maps_.size() == most_maps) maps_.clear();
  const uint32_t sides = encoded.tensorRank;
  maps_[key_of_map(encoded.tensorMap)] = {address,
                                          encoded.tensorDataType,
                                          encoded.swizzle,
                                          encoded.l2Promotion,
                                          encoded.oobFill != CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE,
                                          {encoded.globalDim, encoded.globalDim + sides},
                                          {encoded.globalStrides, encoded.globalStrides + (sides - 1)},
                                          {encoded.boxDim, encoded.boxDim + sides},
                                          {encoded.elementStrides, encoded.elementStrides + sides}};
}

void Holdings::note(const CUpti_CallbackData& call) {
  const std::string_view name = cuda::name_of(call);
  const CUresult result = first_of<CUresult>(call.functionReturnValue);
  if (result != CUDA_SUCCESS) new_modules.clear();
  name_new_modules(call);
  const std::scoped_lock lock(mutex_);
  if (name == "cuStreamEndCapture" && recordings_ > 0) --recordings_;
  if (result != CUDA_SUCCESS) return;
  if (name.starts_with("cuStreamBeginCapture")) ++recordings_;
  if (name.starts_with("cuMem") || name.starts_with("cuIpc")) note_memory(name, call.functionParams);
  if (name == "cuTensorMapEncodeTiled") note_map(first_of<cuTensorMapEncodeTiled_params>(call.functionParams));
  has_textures_ |= name == "cuTexObjectCreate" || name == "cuSurfObjectCreate";
}

std::string Holdings::cubin_of(CUfunction function, const std::string& symbol) {
  CUmodule own = module_of(function);
  const std::string entry = '\0' + symbol + '\0';
  const std::scoped_lock lock(mutex_);
  for (CUmodule handle : {own, CUmodule{}}) {
    const auto latest = std::find_if(modules_.rbegin(), modules_.rend(), [&](const Module& module) {
      return module.handle == handle && module.cubin.find(entry) != std::string::npos;
    });
    if (latest != modules_.rend()) return latest->cubin;
  }
  return "";
}

// An allocator that maps pages itself lets one array span several mappings. The end of a context frees memory unseen.
std::vector<ProgramAllocation> Holdings::allocations(int ordinal) {
  const auto range_of = WARPSWEEP_DRIVER(cuMemGetAddressRange, 3020);
  const std::map<uint64_t, Held> held = [&] {
    const std::scoped_lock lock(mutex_);
    return held_;
  }();
  std::vector<ProgramAllocation> all;
  bool follows_mapping = false;
  for (const auto& [address, one] : held) {
    size_t bytes = one.bytes;
    if (bytes == 0) range_of(nullptr, &bytes, address);
    const ProgramAllocation allocation{{address, address + bytes}, place_of(address, ordinal)};
    if (!all.empty() && address < all.back().range.end) continue;
    if (std::exchange(follows_mapping, one.is_mapped) && one.is_mapped && all.back().range.end == address &&
        all.back().place == allocation.place) {
      all.back().range.end = allocation.range.end;
    } else {
      all.push_back(allocation);
    }
  }
  return all;
}

std::vector<PlacedMap> Holdings::maps_in(const std::vector<std::string>& arguments) {
  const std::scoped_lock lock(mutex_);
  std::vector<PlacedMap> found;
  for (size_t i = 0; i < arguments.size(); ++i) {
    for (uint64_t at = 0; at + tensor_map_bytes <= arguments[i].size(); at += sizeof(uint64_t)) {
      const auto map = maps_.find(key_of_map(&arguments[i][at]));
      if (map == maps_.end()) continue;
      std::memcpy(&found.emplace_back(PlacedMap{i, at, map->second}).map.address, &arguments[i][at], sizeof(uint64_t));
    }
  }
  return found;
}

bool Holdings::has_textures() {
  const std::scoped_lock lock(mutex_);
  return has_textures_;
}

bool Holdings::is_recording_graph() {
  const std::scoped_lock lock(mutex_);
  return recordings_ > 0;
}

}  // namespace warpsweep::capture
