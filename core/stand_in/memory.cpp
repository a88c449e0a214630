// Allocations and copies.
#include <cstring>

#include "state.hpp"

namespace ws::runtime {
namespace {

cudaError_t allocate(void** data, size_t bytes, bool is_on_device) {
  return with_emulator([&] {
    *data = (is_on_device ? emulator->allocate_on_device : emulator->allocate)(emulator->self, bytes);
    return *data != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
  });
}

template <class Work>
cudaError_t with_device_memory(Work work) {
  return with_emulator([&] {
    emulator->with_device_memory(
        emulator->self, [](void* argument) { (*static_cast<Work*>(argument))(); }, &work);
    return cudaSuccess;
  });
}

// The host waits for a copy that goes to pageable memory, or is on the default stream.
cudaError_t copy_rows(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t bytes, size_t rows,
                      cudaStream_t stream) {
  const cudaError_t error = with_device_memory([&] {
    for (size_t row = 0; row < rows && bytes > 0; ++row)
      std::memmove(static_cast<char*>(to) + row * to_pitch, static_cast<const char*>(from) + row * from_pitch, bytes);
  });
  if (error != cudaSuccess) return error;
  const bool waits = emulator->memory_space(emulator->self, to) == WS_PAGEABLE_MEMORY;
  return order(handle_of(stream), waits ? nullptr : handle_of(stream));
}

template <class Body>
cudaError_t with_variable(const void* symbol, size_t offset, size_t bytes, const Body& body) {
  return with_emulator([&] {
    size_t size = 0;
    char* data = find_variable(symbol, &size);
    if (data == nullptr) return cudaErrorInvalidSymbol;
    return offset > size || bytes > size - offset ? cudaErrorInvalidValue : body(data + offset, size);
  });
}

}  // namespace
}  // namespace ws::runtime

using namespace ws::runtime;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): CUDA's headers have their own names.
extern "C" {

cudaError_t cudaMalloc(void** data, size_t bytes) { return allocate(data, bytes, true); }
cudaError_t cudaMallocAsync(void** data, size_t bytes, cudaStream_t /*stream*/) { return allocate(data, bytes, true); }
cudaError_t cudaMallocHost(void** data, size_t bytes) { return allocate(data, bytes, false); }
cudaError_t cudaHostAlloc(void** data, size_t bytes, unsigned /*flags*/) { return allocate(data, bytes, false); }
cudaError_t cudaMallocManaged(void** data, size_t bytes, unsigned /*flags*/) { return allocate(data, bytes, false); }
cudaError_t cudaMallocPitch(void** data, size_t* pitch, size_t row_bytes, size_t rows) {
  constexpr size_t row_alignment = 512;
  *pitch = (row_bytes + row_alignment - 1) / row_alignment * row_alignment;
  return allocate(data, *pitch * rows, true);
}
cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned /*flags*/) {
  *on_device = on_host;
  return cudaSuccess;
}

cudaError_t cudaFree(void* data) {
  return with_emulator([&] {
    emulator->release(emulator->self, data);
    return cudaSuccess;
  });
}
cudaError_t cudaFreeAsync(void* data, cudaStream_t /*stream*/) { return cudaFree(data); }
cudaError_t cudaFreeHost(void* data) { return cudaFree(data); }

// Host code may size a workspace by this, so it is small.
cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  *free = *total = size_t{256} << 20;
  return cudaSuccess;
}

// A pool keeps nothing, so all pools are one.
cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int /*ordinal*/) {
  *pool = reinterpret_cast<cudaMemPool_t>(&device);
  return cudaSuccess;
}
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int ordinal) {
  return cudaDeviceGetDefaultMemPool(pool, ordinal);
}
cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* /*properties*/) {
  return cudaDeviceGetDefaultMemPool(pool, 0);
}
cudaError_t cudaMallocFromPoolAsync(void** data, size_t bytes, cudaMemPool_t /*pool*/, cudaStream_t stream) {
  return cudaMallocAsync(data, bytes, stream);
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* address) {
  return with_emulator([&] {
    const uint32_t space = emulator->memory_space(emulator->self, address);
    // Each field is set by name, since the plugin's toolkit may give the struct another size.
    attributes->device = 0;
    attributes->type = space == WS_DEVICE_MEMORY   ? cudaMemoryTypeDevice
                       : space == WS_PINNED_MEMORY ? cudaMemoryTypeHost
                                                   : cudaMemoryTypeUnregistered;
    attributes->devicePointer = space != WS_PAGEABLE_MEMORY ? const_cast<void*>(address) : nullptr;
    attributes->hostPointer = space != WS_DEVICE_MEMORY ? const_cast<void*>(address) : nullptr;
    return cudaSuccess;
  });
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t bytes, size_t rows,
                              cudaMemcpyKind /*kind*/, cudaStream_t stream) {
  return copy_rows(to, to_pitch, from, from_pitch, bytes, rows, stream);
}
cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t bytes, size_t rows,
                         cudaMemcpyKind /*kind*/) {
  return copy_rows(to, to_pitch, from, from_pitch, bytes, rows, nullptr);
}
cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind /*kind*/, cudaStream_t stream) {
  return copy_rows(to, 0, from, 0, bytes, 1, stream);
}
cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return cudaMemcpyAsync(to, from, bytes, kind, nullptr);
}

cudaError_t cudaMemset2DAsync(void* to, size_t pitch, int byte, size_t bytes, size_t rows, cudaStream_t stream) {
  const cudaError_t error = with_device_memory([&] {
    for (size_t row = 0; row < rows && bytes > 0; ++row) std::memset(static_cast<char*>(to) + row * pitch, byte, bytes);
  });
  // A dependent launch that comes next cannot overlap the kernel before.
  return error != cudaSuccess || handle_of(stream) == nullptr ? error : order(stream, stream);
}
cudaError_t cudaMemset2D(void* to, size_t pitch, int byte, size_t bytes, size_t rows) {
  return cudaMemset2DAsync(to, pitch, byte, bytes, rows, nullptr);
}
cudaError_t cudaMemsetAsync(void* to, int byte, size_t bytes, cudaStream_t stream) {
  return cudaMemset2DAsync(to, 0, byte, bytes, 1, stream);
}
cudaError_t cudaMemset(void* to, int byte, size_t bytes) { return cudaMemsetAsync(to, byte, bytes, nullptr); }

cudaError_t cudaGetSymbolAddress(void** address, const void* symbol) {
  return with_variable(symbol, 0, 0, [&](char* data, size_t) {
    *address = data;
    return cudaSuccess;
  });
}
cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return with_variable(symbol, 0, 0, [&](char*, size_t size) {
    *bytes = size;
    return cudaSuccess;
  });
}
cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  return with_variable(symbol, offset, bytes,
                       [&](char* to, size_t) { return cudaMemcpyAsync(to, from, bytes, kind, stream); });
}
cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
  return with_variable(symbol, offset, bytes,
                       [&](char* from, size_t) { return cudaMemcpyAsync(to, from, bytes, kind, stream); });
}
cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return cudaMemcpyToSymbolAsync(symbol, from, bytes, offset, kind, nullptr);
}
cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return cudaMemcpyFromSymbolAsync(to, symbol, bytes, offset, kind, nullptr);
}

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
