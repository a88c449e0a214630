// The two functions of CUDA's that printf() and assert() call.
#pragma once

#include "emulator/engine/call_stack.hpp"
#include "emulator/engine/decoder.hpp"

namespace warpsweep::emulator {

void emit_printf(Decoder& decoder, const CallStack::Call& call);
void emit_failed_assertion(Decoder& decoder, const CallStack::Call& call);

}  // namespace warpsweep::emulator
