// The names that a benchmark gives a spec to use, in lower case.
#pragma once

#include <array>
#include <string>
#include <vector>

#include "model/benchmark.hpp"
#include "spec/aliases.hpp"

namespace warpsweep {

constexpr std::array<const char*, 3> side_suffixes{".x", ".y", ".z"};

// The parameters, the knobs of every variant, then the macros.
std::vector<const Parameter*> declarations(const Benchmark& benchmark);

// variant, the parameters and knobs, block and grid.
std::vector<std::string> axis_names(const Benchmark& benchmark);

// The names of these benchmarks' variants, each once.
std::vector<std::string> variant_names(const std::vector<const Benchmark*>& benchmarks);

// For expressions about these benchmarks.
Aliases aliases_of(const std::vector<const Benchmark*>& benchmarks, const std::vector<NamedText>& lets);

// Makes each name that is no axis of these benchmarks a word, which must be one of their variants or choices.
void resolve_words(Expression& expression, const std::vector<const Benchmark*>& benchmarks);

// Parses a `where` that applies to these benchmarks. Each name must be an axis of one of them, and each word, quoted
// or not, one of their variants or choices.
Expression read_condition(const Text& text, const std::vector<const Benchmark*>& benchmarks, const Aliases& aliases);

}  // namespace warpsweep
