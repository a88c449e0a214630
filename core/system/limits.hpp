// What the machine and this process's control groups allow. A container may show far more than it is allowed to use.
#pragma once

#include <cstdint>
#include <filesystem>

namespace warpsweep {

// Both functions read `root`/proc and `root`/sys, for either version of control groups. With no limit, they give their
// type's largest value.

// The CPU quota, in cores, rounded up.
unsigned core_quota(const std::filesystem::path& root = "/");
// The bytes that new processes could take without swapping or being killed.
uint64_t free_memory(const std::filesystem::path& root = "/");

}  // namespace warpsweep
