// A sound plugin. Each value of MISTAKE spoils it, and the comment is part of what the compiler must then say.
#include <warpsweep/plugin.cuh>

__global__ void fill(float* out, size_t n) {
  if (ws::thread_index() < n) out[ws::thread_index()] = 1;
}

enum class Colour { red, green };
struct Pair {
  float key;
  int value;
};

struct Mistakes {
  size_t n = 8;
  std::vector<int> sizes;
  ws::Buffer<float> out;

  ws::Shape not_const(dim3 /*block*/) { return {.grid = ++n}; }
  void no_launch() {}

#if MISTAKE == 1  // needs a public static void describe
  void describe(ws::Schema<Mistakes>& s) {
#else
  static void describe(ws::Schema<Mistakes>& s) {
#endif
    s.name("mistakes").variant("only", &Mistakes::run);
#if MISTAKE == 2  // a variant is a member
    s.variant("other", &Mistakes::no_launch);
#elif MISTAKE == 3  // ws::Shape f(dim3 block) const
    s.variant("other", &Mistakes::run).covers(&Mistakes::not_const);
#elif MISTAKE == 4  // prepare() takes a member
  s.variant("other", &Mistakes::run).prepare(&Mistakes::no_launch);
#elif MISTAKE == 5  // must be a number
  s.param("sizes", &Mistakes::sizes);
#endif
  }

#if MISTAKE == 6  // needs a public void setup
  void set_up(ws::Setup& s){
#else
  void setup(ws::Setup& s) {
#endif
      out = s.output<float>(n);
  s.expect(out, [](size_t) { return 1; });
#if MISTAKE == 7  // values are s.random<T>(n)
  s.input(n);
#elif MISTAKE == 8   // expect() takes a function that returns
    s.expect(out, std::vector<double>(n));
#elif MISTAKE == 9   // expect() takes a function that returns
s.expect(out, [](size_t) {});
#elif MISTAKE == 12  // fills numbers and vectors
s.input(s.random<Colour>(n));
#elif MISTAKE == 13  // fills numbers and vectors
s.input(s.random<Pair>(n));
#elif MISTAKE == 14  // fills numbers, enums and vectors
s.input(s.random<Pair>(n, {}, {}));
#endif
}

  void run(ws::Launch& launch) const {
  launch(fill, out.data(), n);
#if MISTAKE == 10  // pass a buffer as buffer.data()
  launch(fill, out, n);
#elif MISTAKE == 11  // one argument for each parameter
    launch(fill, launch.grid, launch.block, out.data(), n);
#endif
}
}
;

WARPSWEEP_PLUGIN(Mistakes)
