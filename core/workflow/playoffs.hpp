// Holding the playoffs that a run still needs. A playoff times a contest's leading cases again, in turns.
#pragma once

#include <unordered_set>

#include "model/index.hpp"
#include "workflow/devices.hpp"

namespace warpsweep {

// `records` are the run's present ones, or with `only`, those of just these cases: a contest that has other cases too
// then gets no playoff. Returns the records with the playoffs.
//
// A playoff is held on a GPU of its contest's model; this starts the workers if there are none. A playoff that cannot
// be held gets a notice, and its contest keeps the ties that its intervals give.
std::shared_ptr<const RecordIndex> hold_playoffs(const Run& run, std::shared_ptr<const RecordIndex> records,
                                                 const std::unordered_set<uint64_t>* only, const Devices& devices,
                                                 Workers& workers);

}  // namespace warpsweep
