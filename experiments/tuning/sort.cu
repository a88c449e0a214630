// quicksort.sort and sort_pairs, with the tuned variant's sizes as knobs.
#include "../../plugins/quicksort/sort_keys.cuh"
#include "../../plugins/quicksort/sort_tuned.cuh"

namespace {

using namespace quicksort;

template <class T>
struct Tuning {
  unsigned n = 1 << 22;
  unsigned bucket = 4096, row = long_row, samples = 32;
  double room = 0;
  ws::Buffer<Key<T>> in, out, values_in, values_out;
  TunedSort<T> tuned;

  static void describe(ws::Schema<Tuning>& s) {
    s.name(is_pair<T> ? "tuning.sort_pairs" : "tuning.sort").dtype(Key<T>{});
    s.param("n", &Tuning::n).min(1).max(1U << 31);
    const auto bucket = s.knob("bucket", &Tuning::bucket).min(256).max(4096);
    const auto row = s.knob("row", &Tuning::row).choices({short_row, long_row});
    const auto samples = s.knob("samples", &Tuning::samples).choices({16, 32, 64, 128});
    const auto room = s.knob("room", &Tuning::room).min(0).max(3);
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
    const ws::Values<Key<T>> in_order = keys_in_order<Key<T>>(Keys::uniform, n, s.seed());
    const ws::Values<Key<T>> shuffled = s.shuffled(in_order);
    in = s.input("in", shuffled);
    out = s.output<Key<T>>("out", n);
    s.work({.items = n});
    s.expect(out, in_order, ws::exactly);
    if constexpr (is_pair<T>) {  // Each value is its key, so there is one right answer.
      values_in = s.input("values_in", shuffled);
      values_out = s.output<Key<T>>("values_out", n);
      s.expect(values_out, in_order, ws::exactly);
    }
  }
  void prepare(ws::Setup& s) {
    const SortSizes sizes{bucket, row, samples, room};
    if constexpr (is_pair<T>) {
      tuned.prepare(s, {in.data(), values_in.data()}, {out.data(), values_out.data()}, n, most_ways, sizes);
    } else {
      tuned.prepare(s, in.data(), out.data(), n, most_ways, sizes);
    }
  }
  void run(ws::Launch& launch) const { tuned(launch); }
};

}  // namespace

WARPSWEEP_PLUGIN(Tuning<uint32_t>, Tuning<uint64_t>, Tuning<Pair>)
