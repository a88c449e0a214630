// cp.async.bulk: the copy engine's loads, stores and reductions, of plain ranges and of a tensor map's boxes.
#pragma once

#include "emulator/engine/decoder.hpp"

namespace warpsweep::emulator {

// For a `cp` whose .async and .bulk have been taken.
void decode_bulk_instruction(Decoder& decoder);

}  // namespace warpsweep::emulator
