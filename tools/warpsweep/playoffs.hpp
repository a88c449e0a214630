// Holding the playoffs that a run's races still need.
#pragma once

#include "devices.hpp"

namespace warpsweep::cli {

// Among these records, on a GPU of each race's model. Starts the workers if there are none. A playoff that cannot be
// held gets a notice, and its race keeps the ties that its intervals give. Returns whether it stored anything.
bool hold_playoffs(const Run& run, const std::vector<Record>& records, const Devices& devices, Workers& workers);

// The same, among the records of one shard's cases.
void hold_playoffs(const Run& run, const Tickets& shard, const Devices& devices, Workers& workers);

}  // namespace warpsweep::cli
