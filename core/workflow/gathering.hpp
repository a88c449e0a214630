// The benchmarks that a spec may sweep: those it describes, those built from its sources, and prebuilt plugins'.
#pragma once

#include "model/record.hpp"
#include "spec/spec.hpp"

namespace warpsweep {

struct AvailableBenchmarks {
  std::vector<Plugin> plugins;
  std::vector<DataFile> data;
};

// In the spec's axes, each path that is a file parameter's value becomes that file's name in `data`. `gpu` may be null.
AvailableBenchmarks gather_benchmarks(Spec& spec, const std::vector<std::filesystem::path>& plugin_paths,
                                      DeviceKind kind, const DeviceInfo* gpu);

}  // namespace warpsweep
