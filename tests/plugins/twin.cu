// Built more than once, so that plugins share every C++ name. TWIN_NAME and TWIN_VALUE tell them apart.
#include <warpsweep/plugin.cuh>

__global__ void mark(int* out) { *out = TWIN_VALUE; }

struct Twin {
  ws::Buffer<int> out;

  static void describe(ws::Schema<Twin>& s) {
    s.name(TWIN_NAME);
    s.variant("mark", [](Twin& twin, ws::Launch& launch) { launch.with(1, 1)(mark, twin.out.data()); }).own_shape();
  }
  void setup(ws::Setup& s) {
    out = s.output<int>(1);
    s.expect(out, std::vector{TWIN_VALUE});
  }
};

WARPSWEEP_PLUGIN(Twin)
