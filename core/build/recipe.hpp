// What to build, and what came of it.
#pragma once

#include <memory>
#include <optional>

#include "model/record.hpp"
#include "model/source.hpp"

namespace warpsweep {

enum class Target { cubin, plugin, emulator_plugin };

struct Recipe {
  std::shared_ptr<const Source> source;  // Null for one that is all `generated`.
  Target target = Target::cubin;
  std::string architecture;  // "sm_90a". An emulator's plugin has none.
  std::vector<MacroValue> macros{};
  std::string generated{};  // C++ that follows the source. The compiler calls its file `generated_file`.
  bool keeps_ptx = false;   // Of a cubin, for the emulator.
};
constexpr const char* generated_file = "warpsweep_generated";

// With the features of that model alone, where it has such: a cubin runs on no other anyway. Empty for the emulator.
std::string architecture_of(const DeviceInfo& device);
// For a machine with no GPU: the one that the source's flags name, or else Hopper's.
std::string assumed_architecture(const Source& source);

// With no `architecture`, for the emulator.
Recipe cubin_recipe(std::shared_ptr<const Source> source, const std::string& architecture);

struct Build {
  Status status = Status::ok;  // `skipped` if it passes a resource limit or a static_assert, or else `failed`.
  std::string message;         // The compiler's first error. The source's files are within `tree_folder`.
  std::string binary;
  std::string ptx{};  // If the recipe keeps it.
};

// The message, with the source's files by their own paths.
std::string shown_message(const Build& build, const Recipe& recipe);

}  // namespace warpsweep
