// Writing a capture's data files.
#pragma once

#include <filesystem>

#include "capture/buffers.hpp"

namespace warpsweep::capture {

// Writes the buffers' first contents, lets the program's own launch run, and writes what that left as the answers.
// Throws a Refusal if the replay's results are not the program's, or cannot be judged. The buffers must have names.
void save_data(std::vector<CapturedBuffer>& buffers, const Replay& replay, PausedProgram& program,
               const std::filesystem::path& folder);

// The end of a message about a replay that failed: what the launch may have used that no capture takes.
std::string likely_causes(const PausedLaunch& paused);

}  // namespace warpsweep::capture
