// A line of `expect`, checked against the benchmarks that it may be about.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "model/benchmark.hpp"
#include "spec/expression.hpp"

namespace warpsweep {

// Axes in lower case, and the canonical text of their values.
using Pins = std::map<std::string, std::string>;

// The cases that `(variant, axis=value, ...)` stands for.
struct Selector {
  std::string variant;
  std::map<std::string, Pins> pins;  // For each benchmark that has such cases.

  [[nodiscard]] bool matches(const Case& which) const;
  bool operator==(const Selector&) const = default;
};

struct Reading {
  std::string metric;
  size_t selector = 0;
  size_t offset = 0, length = 0;  // Within the claim's text.
};

struct Claim {
  std::string text;
  Expression condition;  // A metric in it has become a name, whose value is the index of its reading.
  std::vector<Selector> selectors;
  std::vector<Reading> readings;
  std::vector<std::string> tasks;  // In lower case: those that have all its variants and parameters.

  // Whether every selector pins this parameter of the task.
  [[nodiscard]] bool always_pins(const std::string& parameter) const;
};

// The name as records spell it. Throws a UserError if neither the runner nor a benchmark has such a metric.
std::string metric_named(const Text& metric, const std::vector<const Benchmark*>& benchmarks);

Claim read_claim(const Text& text, const std::vector<const Benchmark*>& benchmarks);

}  // namespace warpsweep
