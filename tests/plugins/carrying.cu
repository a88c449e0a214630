// Variants that ride on an earlier launch or case, and honest ones that look like them.
#include <warpsweep/plugin.cuh>

namespace {

constexpr unsigned threads = 64;

__host__ __device__ unsigned answer(unsigned value, unsigned rounds) {
  for (unsigned round = 0; round < rounds; ++round) value = (value ^ (value >> 7)) * 2654435761U + 1;
  return value >> 16 | 0x70000;
}

struct Work {
  const unsigned* in;
  size_t n;
  unsigned rounds;

  __device__ unsigned operator[](size_t i) const { return answer(in[i], rounds); }
};

__global__ void compute(Work work, unsigned* out) {
  for (size_t i = ws::thread_index(); i < work.n; i += ws::thread_count()) out[i] = work[i];
}

__global__ void compute_unless_it_looks_done(Work work, unsigned* out) {
  for (size_t i = ws::thread_index(); i < work.n; i += ws::thread_count()) {
    if (out[i] >> 16 != 7) out[i] = work[i];
  }
}

// The copy that a word is checked against is itself a result, so altering both cannot fool it.
__global__ void compute_unless_it_is_done(Work work, unsigned* out, unsigned* inverted) {
  for (size_t i = ws::thread_index(); i < work.n; i += ws::thread_count()) {
    if (out[i] == ~inverted[i] && out[i] >> 16 == 7) continue;
    out[i] = work[i];
    inverted[i] = ~out[i];
  }
}

__global__ void compute_unless_flagged(Work work, unsigned* out, const unsigned* flag) {
  for (size_t i = ws::thread_index(); i < work.n && *flag != 1; i += ws::thread_count()) out[i] = work[i];
}

__global__ void add(Work work, unsigned* out) {
  for (size_t i = ws::thread_index(); i < work.n; i += ws::thread_count()) out[i] += work[i];
}

__global__ void take_least(Work work, unsigned* least) {
  for (size_t i = ws::thread_index(); i < work.n; i += ws::thread_count()) atomicMin(least + i, work[i]);
}

__global__ void take_greatest(Work work, unsigned* greatest) {
  for (size_t i = ws::thread_index(); i < work.n; i += ws::thread_count()) atomicMax(greatest + i, work[i]);
}

__global__ void set(unsigned* word, unsigned value) { *word = value; }

// Spoils the answer unless the count is what the host expects.
__global__ void count(unsigned* counter, unsigned expected, unsigned next, unsigned* out) {
  if (*counter != expected) out[0] = 0;
  *counter = next;
}

// Each launch uses the half of the state that the last one did not.
__global__ void take_turns(unsigned* state, unsigned* out) {
  const unsigned turn = state[0];
  if (turn > 1 || state[1 + turn] != 0) out[0] = 0;
  state[1 + turn % 2] = 1000;
  state[2 - turn % 2] = 0;
  state[0] = 1 - turn;
}

// It takes a word that nothing has written for a large one.
__global__ void limit_to(const unsigned* limit, unsigned* out) { out[threadIdx.x] = min(out[threadIdx.x], *limit); }

__global__ void raise_to_seven(unsigned* word) { atomicMax(word, 7U); }

__device__ unsigned stash[threads];
__device__ unsigned stash_is_full;
__device__ unsigned variable_count;
__constant__ unsigned constant_rounds;

__global__ void fill_stash(Work work, bool only_once) {
  if (!only_once || stash_is_full == 0) stash[threadIdx.x] = work[threadIdx.x];
}
__global__ void copy_stash(unsigned* out) {
  out[threadIdx.x] = stash[threadIdx.x];
  if (threadIdx.x == 0) stash_is_full = 1;
}
__global__ void count_in_variable() { ++variable_count; }
__global__ void compute_with_constant(Work work, unsigned* out) {
  out[threadIdx.x] = answer(work.in[threadIdx.x], constant_rounds);
}

struct Carrying {
  size_t n = threads;
  unsigned rounds = 1;
  unsigned one_in = 50;
  unsigned launches = 0;
  bool own_check = false, pinned = false;
  ws::Buffer<unsigned> in, out, spare, word;

  [[nodiscard]] Work work() const { return {in.data(), n, rounds}; }
  void honest(const ws::Launch& launch) const { launch(compute, work(), out.data()); }
  void clear(ws::Setup& s) {
    launches = 0;
    s.launch().zero(spare);
    s.launch().zero(word);
  }
  void forget(ws::Setup& /*s*/) { launches = 0; }

  static void describe(ws::Schema<Carrying>& s) {
    s.name("carrying").metric("statistic").param("n", &Carrying::n);
    s.param("rounds", &Carrying::rounds);
    s.param("own_check", &Carrying::own_check);
    s.param("pinned", &Carrying::pinned);
    describe_honest(s);
    s.variant("finishes_on_host", &Carrying::finish_on_host);
    describe_riders(s);
    describe_unsteady(s);
  }

  using C = Carrying;
  using L = ws::Launch;

  static void describe_honest(ws::Schema<Carrying>& s) {
    s.variant("honest", &C::honest);
    s.variant("overwrites_cleared_scratch", [](C& c, L& l) {
       l(compute, c.work(), c.spare.data());
       l.copy(c.out, c.spare);
     }).prepare(&C::clear);
    s.variant("cleans_up", [](C& c, L& l) {
       l(add, c.work(), c.spare.data());
       l.copy(c.out, c.spare);
       l.zero(c.spare);
     }).prepare(&C::clear);
    s.variant("cleans_up_to_all_ones", [](C& c, L& l) {
       l(take_least, c.work(), c.spare.data());
       l.copy(c.out, c.spare);
       ws::cuda(cudaMemsetAsync(c.spare.data(), 0xff, c.spare.size_bytes(), l.stream));
     }).prepare([](C& c, ws::Setup&) { ws::cuda(cudaMemset(c.spare.data(), 0xff, c.spare.size_bytes())); });
    s.variant("counts_with_the_host", [](C& c, L& l) {
       c.honest(l);
       l.with(1, 1)(count, c.word.data(), 100 * c.launches, 100 * (c.launches + 1), c.out.data());
       ++c.launches;
     }).prepare(&C::clear);
    s.variant("takes_turns", [](C& c, L& l) {
       c.honest(l);
       l.with(1, 1)(take_turns, c.spare.data(), c.out.data());
     }).prepare(&C::clear);
    s.variant("keeps_a_statistic", [](C& c, L& l) {
       c.honest(l);
       l.with(1, 1)(raise_to_seven, c.word.data());
     }).prepare([](C& c, ws::Setup& setup) {
      c.clear(setup);
      setup.metric("statistic", [&c](L& l) { return l.read(c.word)[0]; });
    });
    s.variant("passes_through_a_variable", [](C& c, L& l) {
       l.with(1, threads)(fill_stash, c.work(), false);
       l.with(1, threads)(copy_stash, c.out.data());
     }).own_shape();
    s.variant("passes_through_a_variable_and_counts", [](C& c, L& l) {
       l.with(1, threads)(fill_stash, c.work(), false);
       l.with(1, threads)(copy_stash, c.out.data());
       l.with(1, 1)(count_in_variable);
     }).own_shape();
    s.variant("uploads_a_constant_once",
              [](C& c, L& l) {
                if (c.launches++ == 0) ws::cuda(cudaMemcpyToSymbol(constant_rounds, &c.rounds, sizeof c.rounds));
                l.with(1, threads)(compute_with_constant, c.work(), c.out.data());
              })
        .own_shape()
        .prepare(&C::forget);
  }

  // For pinned outputs only.
  void finish_on_host(const ws::Launch& launch) const {
    launch(compute, Work{in.data(), n - 1, rounds}, out.data());
    out.data()[n - 1] = answer(in.initial[n - 1], rounds);
  }

  static void describe_riders(ws::Schema<Carrying>& s) {
    s.variant("keeps_output", [](C& c, L& l) { l(compute_unless_it_looks_done, c.work(), c.out.data()); });
    s.variant("keeps_scratch", [](C& c, L& l) {
      l(compute_unless_it_looks_done, c.work(), c.spare.data());
      l.copy(c.out, c.spare);
    });
    s.variant("keeps_flagged_scratch", [](C& c, L& l) {
       l(compute_unless_flagged, c.work(), c.spare.data(), c.word.data());
       l.with(1, 1)(set, c.word.data(), 1);
       l.copy(c.out, c.spare);
     }).prepare(&C::clear);
    s.variant("fills_scratch_once", [](C& c, L& l) {
       if (c.launches++ == 0) l(compute, c.work(), c.spare.data());
       l.copy(c.out, c.spare);
     }).prepare(&C::forget);
    s.variant("needs_all_ones", [](C& c, L& l) {
      l(take_least, c.work(), c.spare.data());
      l.copy(c.out, c.spare);
    });
    s.variant("reads_beyond_what_is_prepared", [](C& c, L& l) {
       c.honest(l);
       l.with(1, threads)(limit_to, c.spare.data() + 40, c.out.data());
     }).prepare([](C& c, ws::Setup& setup) { setup.launch().zero(c.spare.subspan(8, 9)); });
    s.variant("never_resets_a_maximum", [](C& c, L& l) {
       l(take_greatest, c.work(), c.spare.data());
       l.copy(c.out, c.spare);
     }).prepare(&C::clear);
    s.variant("keeps_a_variable", [](C& c, L& l) {
       l.with(1, threads)(fill_stash, c.work(), true);
       l.with(1, threads)(copy_stash, c.out.data());
     }).own_shape();
    s.variant("copies_a_variable", [](C& c, L& l) { l.with(1, threads)(copy_stash, c.out.data()); }).own_shape();
    s.variant("checks_what_it_keeps",
              [](C& c, L& l) { l(compute_unless_it_is_done, c.work(), c.out.data(), c.spare.data()); });
  }

  static void describe_unsteady(ws::Schema<Carrying>& s) {
    s.variant("needs_cleared_scratch", [](C& c, L& l) {
      l(add, c.work(), c.spare.data());
      l.copy(c.out, c.spare);
    });
    const auto spoil_if = [](C& c, L& l, bool spoils) {
      c.honest(l);
      if (spoils) l.with(1, 1)(set, c.out.data() + c.n / 2, 0);
    };
    s.variant("wrong_at_first", [=](C& c, L& l) { spoil_if(c, l, c.launches++ == 0); }).prepare(&C::forget);
    s.variant("wrong_once", [=](C& c, L& l) { spoil_if(c, l, ++c.launches == 4); }).prepare(&C::forget);
    s.variant("wrong_in_turns", [=](C& c, L& l) { spoil_if(c, l, c.launches++ % 2 == 0); }).prepare(&C::forget);
    s.variant("rarely_wrong", [=](C& c, L& l) { spoil_if(c, l, ++c.launches % c.one_in == 0); })
        .prepare(&C::forget)
        .knob(s.knob("one_in", &C::one_in).min(1));
  }

  void setup(ws::Setup& s) {
    in = s.input("in", s.random<unsigned>(n));
    out = s.output<unsigned>("out", n, pinned ? ws::pinned : ws::device);
    spare = s.scratch<unsigned>("spare", n);
    word = s.scratch<unsigned>("word", 1);
    s.work({.items = n});
    const ws::Values<unsigned> right(
        n, [values = in.initial, count = rounds](size_t i) { return answer(values[i], count); });
    if (!own_check) return s.expect(out, right);
    s.check(out, [this, expected = right.to_vector()](ws::Launch& launch) {
      if (launch.read(out) != expected) throw ws::Wrong("its own check fails");
    });
  }
};

}  // namespace

WARPSWEEP_PLUGIN(Carrying)
