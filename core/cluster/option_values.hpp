// Reads the value of an option as sbatch would.
#pragma once

#include <string>
#include <vector>

namespace warpsweep {

// Makes each use of the option one word: "--gres", "gpu:1" becomes "--gres=gpu:1".
void join_to_its_value(std::vector<std::string>& options, const std::string& name);
// The value of the last option `name`, which must be joined to its value, or else of the environment's `variable`.
std::string value_in_force(const std::vector<std::string>& options, const std::string& name, const char* variable);

}  // namespace warpsweep
