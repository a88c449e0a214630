#include "described/code/loaded_code.hpp"

#include <dlfcn.h>

#include "registry/abi_support.hpp"
#include "system/files.hpp"

namespace warpsweep {
namespace {

size_t loaded_copies = 0;

const ws_harness* load_copy(const std::string& library) {
  ++loaded_copies;
  void* handle = dlopen(file_in_memory(library).c_str(), RTLD_NOW | RTLD_LOCAL);
  void* entry = handle != nullptr ? dlsym(handle, "warpsweep_harness_v1") : nullptr;
  // NOLINTNEXTLINE(concurrency-mt-unsafe): only a worker's main thread loads libraries.
  if (entry == nullptr) throw CaseEnded(Status::failed, "its code cannot be loaded: " + text_of(dlerror()));
  return reinterpret_cast<const ws_harness* (*)()>(entry)();
}

}  // namespace

LoadedCode::LoadedCode(const std::string& library, const ws_device& device) : harness_(load_copy(library)) {
  const ws_library_variable* first = nullptr;
  uint64_t count = 0;
  call_plugin(harness_->start, &device, &first, &count);
  variables_ = {first, count};
}

void LoadedCode::prepare(const ws_setup* setup, const std::vector<uint64_t>& words) const {
  call_plugin(harness_->prepare, setup, words.data());
}

void LoadedCode::run(bool is_timed) const { call_plugin(harness_->run, is_timed ? 1U : 0U); }

void LoadedCode::release() const { call_plugin(harness_->release); }

bool has_loaded_too_much_code() {
  constexpr size_t most_copies = 400;
  return loaded_copies > most_copies;
}

}  // namespace warpsweep
