// From a paused launch to a capture's files, by experiments on a replay of the launch.
#pragma once

#include <filesystem>

#include "capture/spec_text.hpp"

namespace warpsweep::capture {

struct Examined {
  std::vector<std::string> remarks;  // On results that the spec checks only in part.
  std::string spec;
  std::string lenient_spec;  // With a stated tolerance for each result that differs from launch to launch.
};

// The device cannot be opened beside the program's own use of it, or has too little free memory.
class NoRoom : public Refusal {
 public:
  using Refusal::Refusal;
};

// Writes the cubin and the data files into `folder`. The experiments run in child processes, which open the device, so
// that a trap costs only a new child. Throws a Refusal, a FileError, or Interrupted. If it throws NoRoom, the program
// has not been launched.
Examined examine(const PausedLaunch& paused, const Signature& signature, PausedProgram& program,
                 const SpecSetting& setting, const std::filesystem::path& folder,
                 const std::function<std::unique_ptr<Device>()>& open_device);

}  // namespace warpsweep::capture
