// All that the records of earlier releases need, to be read as today's. The stored files never change.
#pragma once

#include "model/record.hpp"

namespace warpsweep {

// Fills in the fields that an earlier release did not store. Every record that is read passes through this function.
void upgrade(Record& record);

// True for a record of release 0.1. Its interval took the samples for independent, and its host ran ahead of the GPU,
// so `compare` widens the interval and no playoff mixes the record with later ones.
bool has_first_release_timing(const Record& record);

// Whether the record was measured by this method. Release 0.1 stored none, so its records suit any.
bool was_measured_by(const Record& record, const std::string& method);

// True for a record of the source engine, which releases 0.1 and 0.2 had. It counted the source, and not the PTX.
bool counts_source_as_written(const Outcome& outcome);

}  // namespace warpsweep
