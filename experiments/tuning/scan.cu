// quicksort.scan and quicksort.select, with their tuned kernels' sizes as knobs.
#include "../../plugins/quicksort/scan.cuh"
#include "../../plugins/quicksort/select.cuh"

namespace {

using namespace quicksort;

template <class Shipped>
struct Tuning {
  static constexpr bool is_scan = std::is_same_v<Shipped, Scan>;
  size_t n = 1 << 24;
  unsigned warps = 4, loads = 4;
  Shipped shipped;
  ws::Buffer<Post> posts;

  static void describe(ws::Schema<Tuning>& s) {
    s.name(is_scan ? "tuning.scan" : "tuning.select");
    s.param("n", &Tuning::n).min(1).max(UINT32_MAX);
    const auto warps = s.knob("warps", &Tuning::warps, "in a block");
    const auto loads = s.knob("loads", &Tuning::loads, "of 16 bytes, by each thread");
    s.variant("tuned", &Tuning::run).own_shape().knob(warps).knob(loads).prepare(&Tuning::prepare);
  }

  void setup(ws::Setup& s) {
    shipped.n = n;
    shipped.setup(s);
  }
  void prepare(ws::Setup& s) { posts = s.scratch<Post>("posts", tiles_for(n, warps, loads)); }

  template <unsigned Warps, unsigned Loads>
  void run_sized(const ws::Launch& launch) const {
    if constexpr (is_scan) {
      launch.with(posts.size(), 32 * Warps)(scan_tuned<Warps, Loads>, shipped.in.data(), shipped.out.data(), n,
                                            posts.data());
    } else {
      launch.with(posts.size(), 32 * Warps, tile_size(Warps, Loads) * sizeof(unsigned))(select_tuned<Warps, Loads>,
                                                                                        shipped.task(), posts.data());
    }
  }
  void run(ws::Launch& launch) const {
    ws::pick<4U, 8U, 16U>(warps, [&](auto w) {
      ws::pick<4U, 8U, 12U, 16U>(loads, [&](auto l) { run_sized<w(), l()>(after_zeroing(launch, posts)); });
    });
  }
};

}  // namespace

WARPSWEEP_PLUGIN(Tuning<Scan>, Tuning<Select>)
