// What each `run --retry` set out to do. Records cannot tell a case that has been retried and failed again from one
// that is still to be retried, so going on with an interrupted one needs its list.
#pragma once

#include "store/pending.hpp"

namespace warpsweep {

// Returns the list's number, from 1.
uint64_t store_retry(const Run& run, const PendingCases& pending);
PendingCases stored_retry(const Run& run, const std::string& number);

}  // namespace warpsweep
