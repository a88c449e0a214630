// quicksort.sort, with its tuned variant's sizes as knobs.
#include "../../plugins/quicksort/sort_keys.cuh"
#include "../../plugins/quicksort/sort_tuned.cuh"

namespace {

using namespace quicksort;

template <class T>
struct Tuning {
  unsigned n = 1 << 22;
  unsigned bucket = 4096, row = long_row, samples = 32;
  double room = 0;
  ws::Buffer<T> in, out;
  TunedSort<T> tuned;

  static void describe(ws::Schema<Tuning>& s) {
    s.name("tuning.sort").dtype(T{});
    s.param("n", &Tuning::n).min(1).max(1U << 31);
    const auto bucket = s.knob("bucket", &Tuning::bucket).min(256).max(4096);
    const auto row = s.knob("row", &Tuning::row).choices({short_row, long_row});
    const auto samples = s.knob("samples", &Tuning::samples).choices({16, 32, 64, 128});
    const auto room = s.knob("room", &Tuning::room).min(0).max(2);
    s.variant("tuned", &Tuning::run)
        .own_shape()
        .knob(bucket)
        .knob(row)
        .knob(samples)
        .knob(room)
        .prepare(&Tuning::prepare)
        .timeline();
  }

  void setup(ws::Setup& s) {
    const ws::Values<T> in_order = keys_in_order<T>(Keys::uniform, n, s.seed());
    in = s.input("in", s.shuffled(in_order));
    out = s.output<T>("out", n);
    s.work({.items = n});
    s.expect(out, in_order, ws::exactly);
  }
  void prepare(ws::Setup& s) {
    tuned.prepare(s, in.data(), out.data(), n, most_ways, SortSizes{bucket, row, samples, room});
  }
  void run(ws::Launch& launch) const { tuned(launch); }
};

}  // namespace

WARPSWEEP_PLUGIN(Tuning<uint32_t>, Tuning<uint64_t>)
