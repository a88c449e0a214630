// Made-up benchmarks, for tests that need descriptions and no plugin.
#pragma once

#include "model/benchmark.hpp"

namespace warpsweep::test {

inline std::vector<Plugin> demo_plugins() {
  const Value one = int64_t{1};
  const Parameter tile{"tile", "", int64_t{16}, {}, {}, {int64_t{16}, int64_t{32}}};
  const Benchmark grid{"demo",
                       "",
                       "demo",
                       {{"dtype", "", "f32", {}, {}, {"f32", "f64"}},
                        {"rows", "", int64_t{8}, one, {}, {}},
                        {"cols", "", int64_t{8}, one, {}, {}}},
                       {{.name = "plain", .block = {256}},
                        {.name = "tiled", .block = {32, 8}, .knobs = {tile}},
                        {.name = "tuned", .launch_kind = LaunchKind::own}},
                       {}};
  const Benchmark pick{
      "pick", "", "pick", {{"keep", "", 0.5, {}, {}, {}}}, {{.name = "only", .launch_kind = LaunchKind::own}}, {}};
  return {{"demo", "demo.so", "", {grid, pick}}, {"unused", "unused.so", "", {{.name = "unused"}}}};
}

}  // namespace warpsweep::test
