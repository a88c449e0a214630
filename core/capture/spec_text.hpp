// The spec of a capture, as a person would write it.
#pragma once

#include "capture/buffers.hpp"

namespace warpsweep::capture {

constexpr const char* spec_file = "spec.yaml";
constexpr const char* cubin_file = "program.cubin";
constexpr const char* program_variant = "program";  // It runs the program's own machine code.
constexpr const char* rebuilt_variant = "rebuilt";  // It runs a build of the source.

// What the spec says beyond the launch.
struct SpecSetting {
  std::string heading;   // For a comment: "Launch 3 of `scale` in app".
  std::string source{};  // From the capture's folder. Empty if there is none.
  std::vector<std::string> flags{};
  std::vector<std::pair<std::string, std::string>> macros{};  // The source's, with their values.
};

struct SpecChoices {
  bool has_fixed_grid = true;      // Otherwise the grid follows from the block.
  bool states_tolerances = false;  // Also for f32 and f64, where they differ from launch to launch.
};

// Gives each buffer a name of its own that a spec can take.
void name_buffers(std::vector<CapturedBuffer>& buffers, const PausedLaunch& paused,
                  const std::vector<ArgumentWord>& words);

std::string spec_text(const PausedLaunch& paused, const Signature& signature, const std::vector<ArgumentWord>& words,
                      const std::vector<CapturedBuffer>& buffers, const SpecSetting& setting,
                      const SpecChoices& choices);

}  // namespace warpsweep::capture
