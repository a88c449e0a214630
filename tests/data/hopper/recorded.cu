// Prints a digest of what tensor copies, wgmma and textures give, for each of their forms. h100.txt has an H100's.
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cstdio>
#include <string>
#include <vector>

#include "../../../examples/hopper/hopper.cuh"

constexpr int words = 2048;

__host__ __device__ uint32_t noise(uint32_t i) {
  i = (i + 1) * 2654435761U;
  return (i ^ i >> 15) * 2246822519U;
}

// Device memory that starts as noise. Read as reals of any type, that is finite and not subnormal.
uint32_t* noisy_words(int count) {
  std::vector<uint32_t> values(count);
  for (int i = 0; i < count; ++i) values[i] = (noise(i) & 0x87ff87ff) | 0x38003800;
  uint32_t* data = nullptr;
  cudaMalloc(&data, count * sizeof(uint32_t));
  cudaMemcpy(data, values.data(), count * sizeof(uint32_t), cudaMemcpyHostToDevice);
  return data;
}

void print_digest(const std::string& name, uint32_t* data) {
  std::vector<uint32_t> values(words);
  cudaMemcpy(values.data(), data, words * sizeof(uint32_t), cudaMemcpyDeviceToHost);
  cudaFree(data);
  uint32_t digest = 0;
  for (const uint32_t value : values) digest = noise(digest + value);
  fprintf(stderr, "digest %08x %s\n", digest, name.c_str());
}

// Tensor copies

enum class Move : uint8_t { load, store, add, min };

struct Corner {
  int at[5];
};

struct Copy {
  std::string name;
  CUtensorMapDataType type;
  uint32_t element_bytes;
  std::vector<uint32_t> sizes, box;
  Corner corner{};
  int swizzle = 0, fill = 0;
  uint32_t step = 1, offset = 0;
};

#define LOAD(sides, corner)                                                                                         \
  asm volatile("cp.async.bulk.tensor." sides                                                                        \
               ".shared::cluster.global.mbarrier::complete_tx::bytes "                                              \
               "[%0], [%1, {" corner "}], [%2];" ::"r"(box),                                                        \
               "l"(&map), "r"(address_in_shared(&full)), "r"(at[0]), "r"(at[1]), "r"(at[2]), "r"(at[3]), "r"(at[4]) \
               : "memory")
#define STORE(start, operation)                                           \
  asm volatile(start ".async.bulk.tensor.2d.global.shared::cta" operation \
                     ".bulk_group [%1, {%2, %3}], [%0];" ::"r"(box),      \
               "l"(&map), "r"(at[0]), "r"(at[1])                          \
               : "memory")

__global__ void move_box(const __grid_constant__ CUtensorMap map, Move move, uint32_t sides, Corner corner,
                         uint32_t offset, int bytes, uint32_t* shared_words) {
  __shared__ alignas(1024) uint32_t tile[words];
  __shared__ Mbarrier full;
  for (int i = 0; i < words; ++i) tile[i] = (noise(~i) & 0x87ff87ff) | 0x38003800;
  full.start(1);
  show_writes_to_copy_engine();
  const uint32_t box = address_in_shared(tile) + offset;
  const int* at = corner.at;
  if (move == Move::load) {
    full.arrive_and_expect(bytes);
    if (sides == 1) LOAD("1d", "%3");
    if (sides == 2) LOAD("2d", "%3, %4");
    if (sides == 3) LOAD("3d", "%3, %4, %5");
    if (sides == 5) LOAD("5d", "%3, %4, %5, %6, %7");
    full.wait(0);
  }
  if (move == Move::store) STORE("cp", "");
  if (move == Move::add) STORE("cp.reduce", ".add");
  if (move == Move::min) STORE("cp.reduce", ".min");
  asm volatile("cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;" ::: "memory");
  for (int i = 0; i < words; ++i) shared_words[i] = tile[i];
}

void record(Move move, const Copy& copy) {
  const auto sides = static_cast<uint32_t>(copy.sizes.size());
  uint64_t sizes[5], strides[5], stride = copy.element_bytes;
  uint32_t steps[5], bytes = copy.element_bytes;
  for (uint32_t i = 0; i < sides; ++i) {
    sizes[i] = copy.sizes[i];
    strides[i] = stride = (stride * sizes[i] + 31) / 16 * 16;
    steps[i] = i > 0 ? copy.step : 1;
    bytes *= (copy.box[i] + steps[i] - 1) / steps[i];
  }
  uint32_t *tensor = noisy_words(4 * words), *shared_words = noisy_words(words);
  CUtensorMap map;
  if (cuTensorMapEncodeTiled(&map, copy.type, sides, tensor, sizes, strides, copy.box.data(), steps,
                             CU_TENSOR_MAP_INTERLEAVE_NONE, CUtensorMapSwizzle(copy.swizzle),
                             CU_TENSOR_MAP_L2_PROMOTION_NONE, CUtensorMapFloatOOBfill(copy.fill)) == CUDA_SUCCESS)
    move_box<<<1, 1>>>(map, move, sides, copy.corner, copy.offset, int(bytes), shared_words);
  print_digest((move == Move::load ? "load " : "store ") + copy.name, move == Move::load ? shared_words : tensor);
  cudaFree(move == Move::load ? tensor : shared_words);
}

void record_copies() {
  const CUtensorMapDataType f16 = CU_TENSOR_MAP_DATA_TYPE_FLOAT16, f32 = CU_TENSOR_MAP_DATA_TYPE_FLOAT32,
                            b16 = CU_TENSOR_MAP_DATA_TYPE_BFLOAT16, s32 = CU_TENSOR_MAP_DATA_TYPE_INT32;
  for (const Move move : {Move::load, Move::store}) {
    for (int swizzle = 0; swizzle < 4; ++swizzle) {
      for (const uint32_t row : {8, 16, 32, 64}) {
        const std::string name = "swizzle " + std::to_string(swizzle) + " row " + std::to_string(row);
        record(move, {name, f16, 2, {88, 20}, {row, 11}, {8, 3}, swizzle});
      }
    }
    record(move, {"off its swizzle's start", f16, 2, {88, 20}, {64, 16}, {}, 3, 0, 1, 384});
    record(move, {"past the edges", f16, 2, {24, 10}, {32, 8}, {8, 6}, 2});
    record(move, {"past a ragged edge", f16, 2, {21, 10}, {32, 8}, {8, 6}});
    record(move, {"in steps", f32, 4, {24, 30}, {16, 11}, {4, 2}, 0, 0, 3});
  }
  record(Move::load, {"before the edges", f32, 4, {24, 10}, {16, 8}, {-4, -3}});
  record(Move::load, {"NaN in f16", f16, 2, {21, 10}, {32, 8}, {8, 6}, 0, 1});
  record(Move::load, {"NaN in bf16", b16, 2, {21, 10}, {32, 8}, {8, 6}, 0, 1});
  record(Move::load, {"NaN in f32", f32, 4, {21, 10}, {32, 8}, {8, 6}, 0, 1});
  record(Move::load, {"NaN in f64", CU_TENSOR_MAP_DATA_TYPE_FLOAT64, 8, {21, 10}, {16, 8}, {8, 6}, 0, 1});
  record(Move::load, {"tf32", CU_TENSOR_MAP_DATA_TYPE_TFLOAT32, 4, {64, 40}, {64, 32}});
  record(Move::load, {"1d", CU_TENSOR_MAP_DATA_TYPE_UINT8, 1, {200}, {256}, {16}});
  record(Move::load, {"3d", f32, 4, {12, 5, 6}, {8, 3, 4}, {8, 3, -1}, 1});
  record(Move::load, {"5d", f32, 4, {4, 3, 3, 4, 3}, {4, 2, 3, 2, 2}, {0, 1, 1, 2, 1}});
  record(Move::add, {"sums of f32", f32, 4, {24, 10}, {16, 8}, {12, 6}, 2});
  record(Move::add, {"sums of bf16", b16, 2, {24, 10}, {16, 8}, {8, 1}});
  record(Move::min, {"minima of s32", s32, 4, {24, 10}, {16, 8}, {4, 1}});
}

// wgmma

#define D4 "{%0, %1, %2, %3}"
#define D8 "{%0, %1, %2, %3, %4, %5, %6, %7}"
#define IN_SHARED "%8"
#define IN_REGISTERS "{%10, %11, %12, %13}"

// The elements are small whole numbers, so that every sum is exact.
#define PRODUCT(name, Element, types, sums, left, rest)                                                              \
  __global__ void name(uint64_t layout, uint32_t* out) {                                                             \
    __shared__ alignas(1024) Element matrices[32768 / sizeof(Element)];                                              \
    for (int i = threadIdx.x; i < 32768 / sizeof(Element); i += 128) matrices[i] = Element(int(noise(i) >> 29) - 3); \
    show_writes_to_copy_engine();                                                                                    \
    __syncthreads();                                                                                                 \
    const uint64_t a = layout + (address_in_shared(matrices) & 0x3ffff) / 16, b = a + 1024;                          \
    const uint4 own = reinterpret_cast<const uint4*>(matrices)[threadIdx.x];                                         \
    uint32_t d[8] = {};                                                                                              \
    for (int round = 0; round < 3; ++round) {                                                                        \
      asm volatile(                                                                                                  \
          "{ .reg .pred p; setp.ne.b32 p, %14, 0; wgmma.fence.sync.aligned;"                                         \
          "wgmma.mma_async.sync.aligned.m64n16" types " " sums ", " left ", %9, p" rest                              \
          ";"                                                                                                        \
          "wgmma.commit_group.sync.aligned; wgmma.wait_group.sync.aligned 0; }"                                      \
          : "+r"(d[0]), "+r"(d[1]), "+r"(d[2]), "+r"(d[3]), "+r"(d[4]), "+r"(d[5]), "+r"(d[6]), "+r"(d[7])           \
          : "l"(a), "l"(b), "r"(own.x), "r"(own.y), "r"(own.z), "r"(own.w), "r"(round - 1)                           \
          : "memory");                                                                                               \
    }                                                                                                                \
    for (int i = 0; i < 8; ++i) out[threadIdx.x * 8 + i] = d[i];                                                     \
  }

PRODUCT(halves, __half, "k16.f32.f16.f16", D8, IN_SHARED, ", 1, 1, 0, 0")
PRODUCT(half_sums, __half, "k16.f16.f16.f16", D4, IN_SHARED, ", 1, 1, 0, 0")
PRODUCT(a_transposed, bf16, "k16.f32.bf16.bf16", D8, IN_SHARED, ", -1, 1, 1, 0")
PRODUCT(b_transposed, bf16, "k16.f32.bf16.bf16", D8, IN_SHARED, ", -1, -1, 0, 1")
PRODUCT(a_in_registers, __half, "k16.f32.f16.f16", D8, IN_REGISTERS, ", 1, -1, 1")
PRODUCT(tf32, float, "k8.f32.tf32.tf32", D8, IN_SHARED, ", 1, 1")
PRODUCT(tf32_in_registers, float, "k8.f32.tf32.tf32", D8, IN_REGISTERS, ", 1, 1")
PRODUCT(e4m3, __nv_fp8_e4m3, "k32.f32.e4m3.e4m3", D8, IN_SHARED, ", 1, 1")
PRODUCT(e5m2_in_registers, __nv_fp8_e5m2, "k32.f32.e5m2.e5m2", D8, IN_REGISTERS, ", 1, 1")
PRODUCT(bytes, int8_t, "k32.s32.s8.u8", D8, IN_SHARED, "")

void record_products() {
  const std::pair<std::string, void (*)(uint64_t, uint32_t*)> kernels[] = {
#define NAMED(kernel) {#kernel, kernel}
      NAMED(halves), NAMED(half_sums),         NAMED(a_transposed), NAMED(b_transposed),      NAMED(a_in_registers),
      NAMED(tf32),   NAMED(tf32_in_registers), NAMED(e4m3),         NAMED(e5m2_in_registers), NAMED(bytes)};
  for (const auto& [name, kernel] : kernels) {
    for (uint64_t swizzle = 0; swizzle < 4; ++swizzle) {
      constexpr uint64_t leading = 192, stride = 64;
      uint32_t* out = noisy_words(words);
      kernel<<<1, 128>>>(swizzle << 62 | stride << 32 | leading << 16, out);
      print_digest("wgmma " + name + " swizzle " + std::to_string(swizzle), out);
    }
  }
}

// Textures

// Points lie on a grid of quarters, so that every interpolation is exact. Some lie outside the texture.
__global__ void sample(cudaTextureObject_t texture, int sides, float unit, float2* out) {
  const int i = int(blockIdx.x * blockDim.x + threadIdx.x);
  const auto at = [&](int side) { return float(int(noise(3 * i + side) >> 25) - 48) * 0.25F * unit; };
  out[i] = sides == 0   ? tex1Dfetch<float2>(texture, i - 5)
           : sides == 1 ? tex1D<float2>(texture, at(0))
           : sides == 2 ? tex2D<float2>(texture, at(0), at(1))
                        : tex3D<float2>(texture, at(0), at(1), at(2));
}

void record_texture(const std::string& name, const cudaResourceDesc& resource, const cudaTextureDesc& reading,
                    int sides) {
  cudaTextureObject_t texture = 0;
  cudaCreateTextureObject(&texture, &resource, &reading, nullptr);
  uint32_t* out = noisy_words(words);
  sample<<<words / 256, 128>>>(texture, sides, reading.normalizedCoords ? 0.125F : 1, reinterpret_cast<float2*>(out));
  print_digest("texture " + name, out);
  cudaDestroyTextureObject(texture);
}

void record_textures() {
  std::vector<float2> texels(512);
  for (int i = 0; i < 512; ++i) texels[i] = {float(noise(i) >> 24), float(i)};
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<float2>();
  for (int sides = 1; sides <= 3; ++sides) {
    cudaResourceDesc resource{cudaResourceTypeArray};
    cudaMalloc3DArray(&resource.res.array.array, &format, {8, sides > 1 ? 8U : 0, sides > 2 ? 8U : 0});
    cudaMemcpy3DParms copy{.srcPtr = {texels.data(), 8 * sizeof(float2), 8, 8},
                           .dstArray = resource.res.array.array,
                           .extent = {8, sides > 1 ? 8U : 1, sides > 2 ? 8U : 1},
                           .kind = cudaMemcpyHostToDevice};
    cudaMemcpy3D(&copy);
    for (int form = 0; form < 16; ++form) {
      const auto mode = cudaTextureAddressMode(form % 4);
      const cudaTextureDesc reading{.addressMode = {mode, mode, mode},
                                    .filterMode = cudaTextureFilterMode(form / 4 % 2),
                                    .borderColor = {64, 32},
                                    .normalizedCoords = form / 8};
      record_texture(std::to_string(sides) + "d form " + std::to_string(form), resource, reading, sides);
    }
    cudaFreeArray(resource.res.array.array);
  }
  uint32_t* data = noisy_words(words);
  cudaResourceDesc line{cudaResourceTypeLinear}, rows{cudaResourceTypePitch2D};
  line.res.linear = {data, cudaCreateChannelDesc<uchar2>(), 1000};
  record_texture("of bytes, as reals", line, {.readMode = cudaReadModeNormalizedFloat}, 0);
  line.res.linear.desc = cudaCreateChannelDesc<short2>();
  record_texture("of shorts", line, {}, 0);
  rows.res.pitch2D = {data, cudaCreateChannelDescHalf2(), 7, 5, 64};
  record_texture("of halves in pitched rows", rows, {}, 2);
  cudaFree(data);
}

__global__ void finish(int* done) { *done = 1; }
