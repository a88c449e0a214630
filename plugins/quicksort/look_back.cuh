// Decoupled look-back (Merrill and Garland, 2016): how a tile learns the sum of all tiles before it, in one launch.
// A tile posts its own total at once, then reads earlier tiles' posts, nearest first, until it meets a running sum.
// Then it posts its own running sum. So no tile waits for a chain of others to finish in turn.
//
// A block waits only for blocks of a lower index. Like CUB, this counts on those having started before it.
#pragma once

#include <warpsweep/plugin.cuh>

#include "prefix.cuh"

namespace quicksort {

// A state and a value in one word, so that neither side needs a fence. Each has a sector to itself, which keeps
// those who wait on one post from slowing the next. Zero them before each launch.
struct alignas(32) Post {
  enum State : uint64_t { nothing = 0, own_total = uint64_t{1} << 32, running_sum = uint64_t{2} << 32 };
  uint64_t word;
};

// A tile is what a block's threads take in so many 16-byte loads each.
constexpr size_t tile_size(unsigned warps, unsigned loads) {
  return size_t{32} * warps * loads * ws::Packs<unsigned>::width;
}
constexpr size_t tiles_for(size_t n, unsigned warps, unsigned loads) {
  return ws::blocks_for(n, tile_size(warps, loads));
}

static __global__ void zero_posts(Post* posts, size_t count) {
  ws::let_next_kernel_start();
  if (const size_t i = ws::thread_index(); i < count) posts[i].word = Post::nothing;
}

// Zeroes the posts, and gives a launch whose kernel may load its tiles meanwhile.
inline ws::Launch after_zeroing(const ws::Launch& launch, const ws::Buffer<Post>& posts) {
  launch.with(ws::blocks_for(posts.size(), 256), 256)(zero_posts, posts.data(), posts.size());
  return launch.early().as_main();
}

// For a block of Warps warps, which takes the tile of its index.
template <unsigned Warps>
class LookBack {
 public:
  // Takes the total of this thread's elements, and posts the tile's.
  __device__ LookBack(volatile Post* posts, unsigned thread_total) : posts_(posts) {
    __shared__ unsigned warp_totals[Warps];
    const unsigned lane = threadIdx.x % 32;
    const unsigned warp_total = warp_sum(thread_total);
    if (lane == 0) warp_totals[threadIdx.x / 32] = warp_total;
    __syncthreads();
    const unsigned one = lane < Warps ? warp_totals[lane] : 0;
    tile_total_ = warp_sum(one);
    earlier_warps_ = warp_sum(lane < threadIdx.x / 32 ? one : 0);
    ws::wait_for_last_kernel();  // Which zeroes the posts.
    if (threadIdx.x == 0) posts_[blockIdx.x].word = Post::own_total | tile_total_;
  }

  // The sum of all elements before this warp's. Do other work before asking: earlier tiles need time to post.
  [[nodiscard]] __device__ unsigned before_warp() const {
    __shared__ unsigned before_tile;
    if (threadIdx.x < 32) {
      const unsigned sum = sum_earlier_tiles();
      if (threadIdx.x == 0) {
        posts_[blockIdx.x].word = Post::running_sum | (sum + tile_total_);
        before_tile = sum;
      }
    }
    __syncthreads();
    return before_tile + earlier_warps_;
  }

 private:
  // The first warp reads 32 posts at a time.
  [[nodiscard]] __device__ unsigned sum_earlier_tiles() const {
    unsigned sum = 0;
    unsigned running = 0;
    for (int tile = int(blockIdx.x) - 1 - int(threadIdx.x); running == 0; tile -= 32) {
      uint64_t word = Post::running_sum;
      do {
        if (tile >= 0) word = posts_[tile].word;
      } while (__any_sync(~0U, word == Post::nothing));
      running = __ballot_sync(~0U, word >= Post::running_sum);
      const bool is_beyond_it = running != 0 && int(threadIdx.x) >= __ffs(int(running));
      sum += warp_sum(is_beyond_it ? 0 : unsigned(word));
    }
    return sum;
  }

  volatile Post* posts_;
  unsigned tile_total_, earlier_warps_;
};

}  // namespace quicksort
