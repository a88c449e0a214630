// Finding out why a first launch was wrong.
#pragma once

#include <string>

#include "verify/checker.hpp"

namespace warpsweep {

// A kernel that adds to an uncleared poison of -1 seems to lose an update, so the cause is worth a few more launches.
// Returns the start of a message if the variant is right when memory starts as zeros, and only then. Otherwise empty.
std::string advice_on_clearing(const ReadyCase& ready, Checker& checker);

}  // namespace warpsweep
