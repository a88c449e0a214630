// Listing a program's kernels, and capturing one launch as a spec that has been shown to give the program's answer.
#pragma once

#include <filesystem>

#include "capture/kernel_names.hpp"

namespace warpsweep {

struct CaptureRequest {
  std::vector<std::string> program;  // With its arguments.
  std::string kernel{};              // Empty for a list of the kernels.
  uint64_t launch = 1;
  std::filesystem::path source{};
  std::vector<std::string> flags{};
  std::filesystem::path out{};
};

struct CaptureResult {
  int program_status = 0;
  std::vector<capture::KernelTally> kernels{};  // The list that was asked for, or the choices after a `failure`.
  std::string failure{};                        // Why there is no list, or no capture.
  std::string source_fault{};  // The capture is whole, but a build of its source does not give the program's answer.
  std::vector<std::string> remarks{};  // On results that the spec checks only in part.
  std::filesystem::path spec{}, kept_source{};
  uint64_t bytes = 0;  // Of the capture's files.
};

// `out` appears only once the capture is whole and proven. Throws a UserError only before the program has started.
CaptureResult capture_launch(const CaptureRequest& request);

}  // namespace warpsweep
