// What must be compiled before a case can run.
#pragma once

#include <map>

#include "build/recipe.hpp"
#include "described/described.hpp"
#include "plan/first_cases.hpp"
#include "store/run.hpp"

namespace warpsweep {

struct NeededBuild {
  enum class Part { variant, reference, expectation, setup };

  Recipe recipe;
  Part part = Part::variant;
  Case which;  // The case itself, or for Part::reference, the reference variant's case.
  // For Part::expectation: the spec's C++, and its key, which is `expect`, `only`, `values` or `check`.
  const Text* code = nullptr;
  std::string_view key{};
};

// Works out the builds that a case needs. The supervisor and the workers both ask this class, so that what is built
// ahead is what a worker looks for. The functions throw a UserError where the spec's expressions fail for a case.
class Recipes {
 public:
  // The plugins' sources must have their text.
  Recipes(const Spec& spec, const std::vector<Plugin>& plugins, const std::vector<DataFile>& data, DeviceKind kind);
  Recipes(const Recipes&) = delete;
  Recipes& operator=(const Recipes&) = delete;
  static Recipes of(const Run& run);

  [[nodiscard]] bool has_sources() const { return !sources_.empty(); }
  // The problem's benchmark as the spec describes it. Null if the benchmark comes from a plugin.
  [[nodiscard]] const Described* described(const Problem& problem) const;
  // The reference variant's case for the same problem, with default knobs and shape, and each macro's first value. If
  // `where` forbids those values, it takes after the problem's first legal case. Empty if there is no reference.
  [[nodiscard]] std::optional<Case> reference_case(const Case& which) const;
  // A reference variant is not swept over every macro. If `where` forbids the other macros' first values, this adds
  // those of the problem's first legal case to the knobs. Any other case stays as it is.
  [[nodiscard]] Case with_every_macro(Case which) const;

  // The builds that the case needs, its own variant's first. None for a prebuilt plugin, or for a case that is sure to
  // be skipped. An empty `architecture` means the emulator.
  [[nodiscard]] std::vector<NeededBuild> needed_by(const Case& which, const std::string& architecture) const;
  // Why the case cannot run, given that one of its builds is not ok.
  [[nodiscard]] Outcome outcome_of(const NeededBuild& needed, const Build& build) const;

 private:
  // For a case of the reference variant: the problem's first legal case, if that has other macro values.
  [[nodiscard]] std::optional<Case> legal_case_unlike(const Case& which) const;

  std::vector<Plugin> plugins_;
  std::map<std::string, std::shared_ptr<const Source>> sources_;  // Both maps are by benchmark name.
  std::map<std::string, Described> described_;
  std::unique_ptr<FirstCases> first_cases_;  // Null unless a benchmark has both macros and a reference.
};

// How to build a source as a plugin. An empty `architecture` means the emulator.
Recipe plugin_recipe(std::shared_ptr<const Source> source, std::vector<MacroValue> macros,
                     const std::string& architecture);

}  // namespace warpsweep
