// What must be compiled before a case can run.
#pragma once

#include <map>

#include "build/recipe.hpp"
#include "described/described.hpp"
#include "store/run.hpp"

namespace warpsweep {

struct NeededBuild {
  enum class Part { variant, reference, expectation };

  Recipe recipe;
  Part part = Part::variant;
  Case which;                      // The case itself, or its reference's.
  const Text* expected = nullptr;  // An expectation's code.
};

// Its functions throw a UserError where the spec's expressions fail for a case.
class Recipes {
 public:
  // The plugins' sources must have their text.
  Recipes(const Spec& spec, const std::vector<Plugin>& plugins, const std::vector<DataFile>& data);
  static Recipes of(const Run& run);

  [[nodiscard]] bool has_sources() const { return !sources_.empty(); }
  // Null for a plugin's problem.
  [[nodiscard]] const Described* described(const Problem& problem) const;
  // The reference variant, with its default knobs and shape. Empty if the benchmark has none.
  [[nodiscard]] std::optional<Case> reference_case(const Case& which) const;

  // None, for a plugin that came built, or a case that is sure to be skipped. The case's own is first. With no
  // `architecture`, they are for the emulator.
  [[nodiscard]] std::vector<NeededBuild> needed_by(const Case& which, const std::string& architecture) const;
  // Why the case cannot run, given that one of its builds is not ok.
  [[nodiscard]] Outcome outcome_of(const NeededBuild& needed, const Build& build) const;

 private:
  std::vector<Plugin> plugins_;
  std::map<std::string, std::shared_ptr<const Source>> sources_;  // Both by the benchmark's name.
  std::map<std::string, Described> described_;
};

// With no `architecture`, for the emulator.
Recipe plugin_recipe(std::shared_ptr<const Source> source, std::vector<MacroValue> macros,
                     const std::string& architecture);

}  // namespace warpsweep
