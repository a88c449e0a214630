// Finding out why a first launch was wrong.
#pragma once

#include <string>

#include "verify/checker.hpp"

namespace warpsweep {

// Adding to a poison of -1 looks like a lost update, so the cause is worth a few more launches. Returns the start of a
// message, if they show that the variant is right from zeros and only then. Otherwise it is empty.
std::string advice_on_clearing(const ReadyCase& ready, Checker& checker);

}  // namespace warpsweep
