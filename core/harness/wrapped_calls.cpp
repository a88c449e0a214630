// The calls of the user's code that the linker's --wrap turns to the harness. A vendor's library is not affected.

#include <array>
#include <set>

#include "state.hpp"

// NOLINTBEGIN(readability-identifier-naming): the linker chooses these names.
extern "C" {
[[noreturn]] void __real_exit(int status);
cudaError_t __real_cudaMalloc(void** data, size_t bytes);
cudaError_t __real_cudaMallocAsync(void** data, size_t bytes, cudaStream_t stream);
cudaError_t __real_cudaFree(void* data);
cudaError_t __real_cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value);
void __real___cudaRegisterVar(void**, char*, char*, const char*, int, size_t, int, int);
}

namespace ws::harness {
namespace {

// The runner frees these when the case ends.
std::set<void*> scratch_of_prepare;

// As scratch, the memory has guards, and is poisoned before each launch unless `prepare` writes to it.
cudaError_t allocate_scratch(void** data, size_t bytes) {
  const std::string name = "cudaMalloc " + std::to_string(scratch_of_prepare.size() + 1);
  ws_buffer wanted{};
  wanted.size = sizeof wanted;
  wanted.role = WS_SCRATCH;
  wanted.element_bytes = 1;
  wanted.element_type = "u8";
  wanted.name = name.c_str();
  wanted.count = bytes;
  ws_reason reason{sizeof(ws_reason), {}};
  if (const ws_status status = preparing->buffer(preparing->self, &wanted, data, &reason); status != WS_OK)
    throw Error(status, reason.text);
  scratch_of_prepare.insert(*data);
  return cudaStreamSynchronize(preparing->launch->stream);
}

// New memory is often zero, which hides a missing clear. The bytes make NaN or -1, a large number, and a negative one.
int next_poison() {
  static size_t turn = 0;
  return std::array{0xff, 0x7e, 0xfe}.at(turn++ % 3);
}

// The user's streams need not wait for any other, so the host waits. It polls, which the runner does not take for a
// wait of the launcher's own.
void poison(void* data, size_t bytes) {
  static cudaStream_t stream = nullptr;
  if (stream == nullptr) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaMemsetAsync(data, next_poison(), bytes, stream);
  while (cudaStreamQuery(stream) == cudaErrorNotReady) {
  }
}

cudaError_t noting_lack_of_memory(cudaError_t error, size_t bytes) {
  if (error == cudaErrorMemoryAllocation)
    exceeded_limit.emplace(WS_OUT_OF_MEMORY,
                           "not enough memory for its cudaMalloc of " + std::to_string(bytes) + " bytes");
  return error;
}

}  // namespace

std::vector<ws_library_variable>& registered_variables() {
  static std::vector<ws_library_variable> all;
  return all;
}

}  // namespace ws::harness

using namespace ws::harness;

extern "C" {

[[noreturn]] void __wrap_exit(int status) {
  if (exit_landing == nullptr) __real_exit(status);
  exit_status = status;
  std::longjmp(*exit_landing, 1);
}

cudaError_t __wrap_cudaMalloc(void** data, size_t bytes) {
  if (preparing != nullptr && bytes > 0) return allocate_scratch(data, bytes);
  const cudaError_t error = noting_lack_of_memory(__real_cudaMalloc(data, bytes), bytes);
  if (error == cudaSuccess && poisons_allocations) poison(*data, bytes);
  return error;
}

cudaError_t __wrap_cudaMallocAsync(void** data, size_t bytes, cudaStream_t stream) {
  const cudaError_t error = noting_lack_of_memory(__real_cudaMallocAsync(data, bytes, stream), bytes);
  if (error == cudaSuccess && poisons_allocations) cudaMemsetAsync(*data, next_poison(), bytes, stream);
  return error;
}

cudaError_t __wrap_cudaFree(void* data) {
  return scratch_of_prepare.contains(data) ? cudaSuccess : __real_cudaFree(data);
}

// The runner chooses the GPU.
cudaError_t __wrap_cudaSetDevice(int /*ordinal*/) { return cudaSuccess; }

cudaError_t __wrap_cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute attribute, int value) {
  const cudaError_t error = __real_cudaFuncSetAttribute(kernel, attribute, value);
  if (error == cudaErrorInvalidValue && attribute == cudaFuncAttributeMaxDynamicSharedMemorySize)
    exceeded_limit.emplace(WS_SKIPPED,
                           std::to_string(value) + " bytes of dynamic shared memory are above the device's limit");
  return error;
}

// CUDA cannot list a module's variables, but nvcc's generated code registers each of them.
void __wrap___cudaRegisterVar(void** module, char* twin, char* address, const char* name, int is_extern, size_t bytes,
                              int is_constant, int is_global) {
  if (is_extern == 0) registered_variables().push_back({name, twin, bytes, is_constant != 0 ? 1U : 0U});
  __real___cudaRegisterVar(module, twin, address, name, is_extern, bytes, is_constant, is_global);
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
