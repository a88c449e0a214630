// An experiment as it was written. Its axes stay text: only the benchmark knows their types.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "model/manifest.hpp"
#include "spec/text.hpp"

namespace warpsweep {

// Both ends are included.
struct Range {
  Text from, to;
  Text by;
  bool geometric = false;  // `times`, not `step`.
};

struct Axis {
  std::string name;
  Location where;
  std::vector<std::variant<Text, Range>> items;
};

// One mapping of `sweep`: the product of its axes.
struct Sweep {
  Text benchmark;
  std::vector<Axis> axes;
  std::vector<Text> conditions;
  std::vector<std::vector<Text>> zips;
};

struct Spec {
  std::string name;
  std::string description;
  std::string file;
  std::string text;
  std::vector<std::filesystem::path> plugins;
  std::vector<Sweep> sweeps;
  std::vector<Text> conditions;  // For every sweep.
  std::vector<Axis> emulator;    // They replace axes on the emulator.
  std::vector<Axis> overrides;   // From --set.
  Measure measure;
  std::vector<Text> baselines;
  std::vector<Text> claims;
  std::vector<Text> sbatch_options;  // "--time=30".
};

// `overrides` are the values of --set: "n=2^20", "block=[64,128]", "measure.cache=warm".
Spec parse_spec(const std::string& text, const std::filesystem::path& file, const std::vector<std::string>& overrides);
Spec load_spec(const std::filesystem::path& file, const std::vector<std::string>& overrides);

}  // namespace warpsweep
