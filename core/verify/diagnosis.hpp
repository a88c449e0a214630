// Finding out why a launch was wrong.
#pragma once

#include <string>

#include "verify/checker.hpp"

namespace warpsweep {

// A kernel that adds to an uncleared poison of -1 seems to lose an update, so the cause is worth a few more launches.
// Returns the start of a message if the variant is right when memory starts as zeros, and only then. Otherwise empty.
std::string advice_on_clearing(const ReadyCase& ready, Checker& checker);

// The end of a message about a stray access, if an input holds integers that were given no range. Otherwise empty.
std::string advice_on_ranges(const Fixture& fixture);

}  // namespace warpsweep
