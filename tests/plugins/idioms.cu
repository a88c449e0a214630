// Correct kernels that use what the emulator must offer. Each thread computes a number that the host predicts, so a
// GPU vouches for the predictions, and the predictions for the emulator.
#include <array>
#include <warpsweep/plugin.cuh>

namespace idioms {

constexpr unsigned threads = 64;
constexpr unsigned all = ~0U;

__device__ inline int me() { return int(ws::thread_in_block()); }
__device__ inline int bits(bool a, bool b, bool c, bool d) { return int(a) + 2 * int(b) + 4 * int(c) + 8 * int(d); }

__global__ void shuffles(int* out) {
  const int t = me();
  out[t] = __shfl_sync(all, t, 11, 8) + 64 * __shfl_up_sync(all, t, 3, 16) + 4096 * __shfl_down_sync(all, t, 5) +
           262144 * int(__shfl_xor_sync(all, double(t), 6));
}
int shuffled(int t) {
  return t / 8 * 8 + 3 + 64 * (t % 16 < 3 ? t : t - 3) + 4096 * (t % 32 < 27 ? t + 5 : t) + 262144 * (t ^ 6);
}

__global__ void votes(int* out) {
  const int t = me();
  const unsigned thirds = __ballot_sync(all, int(t % 32 % 3 == 0));
  const bool some = __any_sync(all, int(t == 40)) != 0;
  const bool every = __all_sync(all, int(t < 50)) != 0;
  const unsigned alike = __match_any_sync(all, t / 4);
  const unsigned half = t % 2 == 0 ? 0x55555555 : 0xaaaaaaaa;
  const bool own_half = __ballot_sync(half, 1) == half;
  const int count = __syncthreads_count(int(t < 5));
  const bool any = __syncthreads_or(int(t == 63)) != 0;
  const bool each = __syncthreads_and(int(t != 63)) != 0;
  out[t] = bits(thirds == 0x49249249, some, every, alike == 0xfU << t % 32 / 4 * 4) +
           16 * bits(own_half, any, each, count == 5);
}
int voted(int t) { return (t < 32 ? 13 : 11) + 16 * 11; }

__global__ void active_mask(int* out) {
  out[me()] = 0;
  if (me() % 4 == 0) out[me()] = __popc(__activemask());
}

__global__ void reductions(int* out) {
#if !defined(__CUDA_ARCH__) || __CUDA_ARCH__ >= 800
  const int t = me();
  out[t] =
      int(__reduce_add_sync(all, t) + 2048 * __reduce_min_sync(all, t) + 131072 * __reduce_max_sync(all, t) +
          int(__reduce_or_sync(all, 1U << t % 2) - __reduce_and_sync(all, 3U) + __reduce_xor_sync(all, unsigned(t))));
#endif
}
int reduced(int t) { return t < 32 ? 496 + 131072 * 31 : 1520 + 2048 * 32 + 131072 * 63; }

__global__ void atomics(int* out) {
  __shared__ unsigned cells[8];
  __shared__ float sum;
  const auto t = unsigned(me());
  if (t < 8) cells[t] = 100;
  if (t == 0) atomicExch(&sum, 0.0F);
  __syncthreads();
  atomicSub(&cells[0], 1U);
  atomicMin(&cells[1], t + 7);
  atomicMax(&cells[2], 2 * t);
  atomicInc(&cells[3], 9U);
  atomicDec(&cells[4], 9U);
  atomicCAS(&cells[5], 100U, 5U);
  atomicOr(&cells[6], t);
  atomicAnd(&cells[7], ~t);
  atomicAdd(&sum, 0.5F);
  __syncthreads();
  out[t] = t < 8 ? int(cells[t]) : int(sum);
}
int after_atomics(int t) { return t < 8 ? std::array{36, 7, 126, 3, 6, 5, 127, 64}[size_t(t)] : 32; }

__global__ void intrinsics(int* out) {
  const auto one = unsigned(blockDim.z / 2);
  const float four = 4.0F * float(one);
  out[me()] =
      bits(__clz(int(one)) == 31 && __clz(int(one - 1)) == 32, __ffs(int(8 * one)) == 4, __brev(one) == 1U << 31,
           __popcll(~0ULL * one) == 64) +
      16 * bits(__byte_perm(0x33221100 * one, 0x77665544, 0x7250) == 0x77225500, __funnelshift_l(1U << 31, one, 1) == 3,
                __umulhi(one << 31, 8) == 4, __mul24(-3, int(one) + (1 << 24)) == -3) +
      256 * bits(__float_as_uint(four) == 0x40800000, fabsf(rsqrtf(four) - 0.5F) < 1e-5F,
                 fabsf(__expf(__logf(four)) - 4) < 1e-4F,
                 min(max(four, 5.0F), 6.0F) == 5 && __saturatef(four) == 1 && __float2int_rn(four * 0.625F) == 2);
}

__constant__ int table[4];

__global__ void vectors_and_constants(int* out) {
  extern __shared__ int4 quads[];
  extern __shared__ int singles[];
  const int t = me();
  if (t < 16) quads[t] = make_int4(4 * t, 4 * t + 1, 4 * t + 2, 4 * t + 3);
  __syncthreads();
  out[t] = singles[63 - t] + table[t % 4];
}

struct Scored {
  __device__ Scored() {}  // NOLINT(modernize-use-equals-default): it makes the compiler add a guard variable.
  double score;
  int index;
};

__global__ void shared_structs(int* out) {
  __shared__ Scored held[threads];
  held[me()].score = 1e10;
  held[me()].index = me();
  __syncthreads();
  const Scored other = held[63 - me()];
  const double score = __hiloint2double(__double2hiint(other.score), __double2loint(other.score));
  int alike = 0;
  __match_all_sync(all, other.index / 32, &alike);
  out[me()] = __float2int_rn(float(score)) - other.index - alike + int(__float2uint_rn(-float(score)));
}

__global__ void warp_sum(int* out) {
  __shared__ int part[threads];
  const int t = me();
  part[t] = t;
  __syncthreads();
  for (int gap = 32; gap > 0 && t < 32; gap /= 2) {
    const int sum = part[t] + part[t + gap];
    __syncwarp();
    part[t] = sum;
    __syncwarp();
  }
  __syncthreads();
  out[t] = part[0];
}

// The first warp spins until the last thread has left it a message.
template <bool Volatile>
__global__ void waits_for_another_warp(int* out) {
  __shared__ int message;
  __shared__ int flag;
  volatile int* watched = &flag;
  if (me() == 0) flag = 0;
  __syncthreads();
  if (me() == threads - 1) {
    message = 42;
    __threadfence_block();
    if (Volatile) *watched = 1;
    if (!Volatile) atomicExch(&flag, 1);
  }
  while (me() < 32 && (Volatile ? *watched : atomicAdd(&flag, 0)) == 0) {
  }
  __threadfence_block();
  out[me()] = me() < 32 ? message : 42;
}

__global__ void takes_a_lock(int* out) {
  __shared__ int lock;
  __shared__ volatile int work[threads];
  __shared__ int total;
  if (me() == 0) lock = total = 0;
  __syncthreads();
  while (atomicCAS(&lock, 0, 1) != 0) {
  }
  __threadfence_block();
  for (int i = 0; i < (me() == 5 ? 100 : 1); ++i) work[me()] = i;
  total += 1 + work[me()] / 100;
  __threadfence_block();
  atomicExch(&lock, 0);
  __syncthreads();
  out[me()] = total;
}

struct Idioms {
  ws::Buffer<int> out;

  static void describe(ws::Schema<Idioms>& s) {
    s.name("idioms");
    const auto add = [&](const char* name, void (*kernel)(int*), int (*predicted)(int)) {
      s.variant(name,
                [kernel](Idioms& self, ws::Launch& launch) {
                  launch.with(1, {8, 4, 2}, 256)(kernel, self.out.data());
                })
          .own_shape()
          .prepare([kernel, predicted](Idioms& self, ws::Setup& setup) {
            ws::skip_unless(kernel != reductions || setup.launch().device().compute_capability != 75,
                            "sm_75 has no warp reductions");
            const std::array values{100, 200, 300, 400};
            ws::cuda(cudaMemcpyToSymbol(table, values.data(), sizeof values));
            setup.expect(self.out, [&](size_t t) { return predicted(int(t)); });
          });
    };
    add("shuffles", shuffles, shuffled);
    add("votes", votes, voted);
    add("active_mask", active_mask, [](int t) { return t % 4 == 0 ? 8 : 0; });
    add("reductions", reductions, reduced);
    add("atomics", atomics, after_atomics);
    add("intrinsics", intrinsics, [](int) { return 0xfff; });
    add("vectors_and_constants", vectors_and_constants, [](int t) { return 63 - t + 100 * (t % 4 + 1); });
    add("shared_structs", shared_structs, [](int t) { return 2147483647 - (63 - t) - 1; });
    add("warp_sum", warp_sum, [](int) { return 2016; });
    add("atomic_flag", waits_for_another_warp<false>, [](int) { return 42; });
    add("volatile_flag", waits_for_another_warp<true>, [](int) { return 42; });
    add("lock", takes_a_lock, [](int) { return int(threads); });
  }
  void setup(ws::Setup& s) { out = s.output<int>(threads); }
};

// Each block waits for the one before, as a one-pass scan does.
__global__ void relay(unsigned* ticket, volatile unsigned* counts) {
  if (ws::thread_in_block() != 0) return;
  const unsigned turn = atomicAdd(ticket, 1U);
  while (turn > 0 && counts[turn - 1] == 0) {
  }
  counts[turn] = turn > 0 ? counts[turn - 1] + 1 : 1;
}

struct Relay {
  static constexpr unsigned blocks = 200;
  ws::Buffer<unsigned> ticket, counts;

  static void describe(ws::Schema<Relay>& s) { s.name("relay").variant("chain", &Relay::run).own_shape(); }
  void setup(ws::Setup& s) {
    ticket = s.scratch<unsigned>(1);
    counts = s.inout(std::vector<unsigned>(blocks));
    s.expect(counts, [](size_t i) { return i + 1; });
  }
  void run(ws::Launch& launch) const {
    launch.zero(ticket);
    launch.with(blocks, threads)(relay, ticket.data(), counts.data());
  }
};

}  // namespace idioms

WARPSWEEP_PLUGIN(idioms::Idioms, idioms::Relay)
