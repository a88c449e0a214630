// What to compile (a Recipe), and the result of compiling it (a Build).
#pragma once

#include <memory>
#include <optional>

#include "model/record.hpp"
#include "model/source.hpp"

namespace warpsweep {

enum class Target {
  cubin,
  plugin,
  emulator_plugin,
  host_library,     // A shared library of plain C++, with no kernel.
  object,           // One translation unit. With no architecture, it is plain C++ or C.
  variant_library,  // Objects, linked with the harness. With no architecture, it is for the emulator.
  python            // No binary: the source is imported, and Triton's own cache is filled. `generated` is the request.
};

struct Recipe {
  std::shared_ptr<const Source> source;  // Null if all the code is in `generated`.
  Target target = Target::cubin;
  std::string architecture;  // "sm_90a".
  std::vector<MacroValue> macros{};
  std::string generated{};        // C++ that follows the source. The compiler calls its file `generated_file`.
  std::vector<Recipe> objects{};  // Of a variant library. Each is cached by itself.
};
constexpr const char* generated_file = "warpsweep_generated";

// The GPU's own target, such as sm_90a, which allows instructions that later GPUs lack. That costs nothing, since a
// cubin would not run on those GPUs anyway. Empty for the emulator.
std::string architecture_of(const DeviceInfo& device);
// The architecture to build for on a machine with no GPU: the one that the source's flags name, or else Hopper's.
std::string assumed_architecture(const Source& source);

// The architecture to build the source for before a run starts. `gpu` is null if none is known. Empty for the emulator.
std::string planned_architecture(DeviceKind kind, const DeviceInfo* gpu, const Source& source);
// An empty `architecture` means the emulator: the recipe then has the assumed architecture.
Recipe cubin_recipe(std::shared_ptr<const Source> source, const std::string& architecture);

struct Build {
  Status status = Status::ok;  // `skipped` for an exceeded resource limit or a static_assert; other errors `failed`.
  std::string message;         // The compiler's first error. The source's files are within `tree_folder`.
  std::string binary;
  std::string ptx{};  // Of a cubin, for the emulator and for an audit's disturbed build.
  EndCause cause = EndCause::other;
  uint64_t peak_bytes = 0;  // The most memory that a compiler took.
};

// The build's message, with the user's own path to the source in place of `tree_folder`.
std::string shown_message(const Build& build, const Recipe& recipe);

}  // namespace warpsweep
