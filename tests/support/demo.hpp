// Made-up benchmarks, for tests that need descriptions and no plugin.
#pragma once

#include "plan/plan.hpp"
#include "support/fixtures.hpp"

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

inline Plan plan_of(const std::string& text, const std::vector<std::string>& overrides = {}) {
  return make_plan(parse_spec(text, "s.yaml", overrides), demo_plugins(), DeviceKind::cuda);
}

}  // namespace warpsweep::test
