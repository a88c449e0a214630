// Texture objects, and the arrays that they may read.
#include <algorithm>

#include "state.hpp"

// An array's rows follow each other with no gap.
struct cudaArray {
  ws_texture layout;

  [[nodiscard]] char* at(size_t byte, size_t row) const {
    return static_cast<char*>(const_cast<void*>(layout.texels)) + row * layout.row_bytes + byte;
  }
};

namespace ws::runtime {
namespace {

// With no `pitch`, rows have no gaps.
ws_texture layout_of(const void* texels, const cudaChannelFormatDesc& format, const cudaExtent& sides, size_t pitch) {
  const auto texel_bytes = static_cast<uint32_t>(format.x + format.y + format.z + format.w) / 8;
  const uint32_t channel_bytes = std::max(static_cast<uint32_t>(format.x) / 8, 1U);
  return {.texels = texels,
          .sides = {sides.width, std::max<size_t>(sides.height, 1), std::max<size_t>(sides.depth, 1)},
          .row_bytes = pitch > 0 ? pitch : sides.width * texel_bytes,
          .channels = texel_bytes / channel_bytes,
          .channel_bytes = channel_bytes,
          .kind = format.f};
}

ws_texture layout_of(const cudaResourceDesc& resource) {
  if (resource.resType == cudaResourceTypeArray) return resource.res.array.array->layout;
  if (const auto& rows = resource.res.pitch2D; resource.resType == cudaResourceTypePitch2D)
    return layout_of(rows.devPtr, rows.desc, {rows.width, rows.height, 1}, rows.pitchInBytes);
  ws_texture line = layout_of(resource.res.linear.devPtr, resource.res.linear.desc, {1, 1, 1}, 0);
  line.sides[0] = resource.res.linear.sizeInBytes / std::max<uint64_t>(line.row_bytes, 1);
  return line;
}

}  // namespace
}  // namespace ws::runtime

using namespace ws::runtime;

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): CUDA's headers have their own names.
extern "C" {

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent sides,
                              unsigned flags) {
  if ((flags & (cudaArrayLayered | cudaArrayCubemap)) != 0) return refuse("a layered array");
  ws_texture layout = layout_of(nullptr, *format, sides, 0);
  void* texels = nullptr;
  const cudaError_t error = cudaMalloc(&texels, layout.row_bytes * layout.sides[1] * layout.sides[2]);
  layout.texels = texels;
  *array = new cudaArray{layout};
  return error;
}
cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width, size_t height,
                            unsigned flags) {
  return cudaMalloc3DArray(array, format, {width, height, 0}, flags);
}
cudaError_t cudaFreeArray(cudaArray_t array) {
  const cudaError_t error = array != nullptr ? cudaFree(array->at(0, 0)) : cudaSuccess;
  delete array;
  return error;
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t array, size_t byte, size_t row, const void* from, size_t pitch,
                                     size_t bytes, size_t rows, cudaMemcpyKind kind, cudaStream_t stream) {
  const ws_texture& layout = array->layout;
  if (byte + bytes > layout.row_bytes || row + rows > layout.sides[1] * layout.sides[2])
    return fail(cudaErrorInvalidValue);
  return cudaMemcpy2DAsync(array->at(byte, row), layout.row_bytes, from, pitch, bytes, rows, kind, stream);
}
cudaError_t cudaMemcpy2DToArray(cudaArray_t array, size_t byte, size_t row, const void* from, size_t pitch,
                                size_t bytes, size_t rows, cudaMemcpyKind kind) {
  return cudaMemcpy2DToArrayAsync(array, byte, row, from, pitch, bytes, rows, kind, nullptr);
}
cudaError_t cudaMemcpyToArray(cudaArray_t array, size_t byte, size_t row, const void* from, size_t bytes,
                              cudaMemcpyKind kind) {
  return cudaMemcpy(array->at(byte, row), from, bytes, kind);
}
cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* copy, cudaStream_t stream) {
  if (copy->dstArray == nullptr || copy->srcArray != nullptr) return refuse("a cudaMemcpy3D that fills no array");
  const ws_texture& layout = copy->dstArray->layout;
  const size_t texel_bytes = size_t{layout.channels} * layout.channel_bytes;
  const cudaPitchedPtr& from = copy->srcPtr;
  cudaError_t error = cudaSuccess;
  for (size_t z = 0; z < copy->extent.depth && error == cudaSuccess; ++z) {
    const size_t offset = ((copy->srcPos.z + z) * from.ysize + copy->srcPos.y) * from.pitch + copy->srcPos.x;
    error = cudaMemcpy2DToArrayAsync(copy->dstArray, copy->dstPos.x * texel_bytes,
                                     (copy->dstPos.z + z) * layout.sides[1] + copy->dstPos.y,
                                     static_cast<const char*>(from.ptr) + offset, from.pitch,
                                     copy->extent.width * texel_bytes, copy->extent.height, copy->kind, stream);
  }
  return error;
}
cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* copy) { return cudaMemcpy3DAsync(copy, nullptr); }

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* object, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* reading, const cudaResourceViewDesc* view) {
  ws_texture texture = layout_of(*resource);
  if (view != nullptr || reading->sRGB != 0 || texture.kind > cudaChannelFormatKindFloat)
    return refuse("a texture with a view, sRGB or a packed format");
  std::ranges::copy(reading->addressMode, texture.address_modes);
  std::ranges::copy(reading->borderColor, texture.border);
  texture.interpolates = reading->filterMode == cudaFilterModeLinear ? 1 : 0;
  texture.has_unit_coordinates = reading->normalizedCoords != 0 ? 1 : 0;
  texture.has_unit_values = reading->readMode == cudaReadModeNormalizedFloat ? 1 : 0;
  void* place = nullptr;
  const cudaError_t error = cudaMallocHost(&place, sizeof texture);
  if (error == cudaSuccess) *static_cast<ws_texture*>(place) = texture;
  *object = reinterpret_cast<uintptr_t>(place);
  return error;
}
// NOLINTNEXTLINE(performance-no-int-to-ptr): the handle is an address.
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t object) { return cudaFree(reinterpret_cast<void*>(object)); }

}  // extern "C"
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
