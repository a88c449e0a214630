// vprintf and __assertfail: the CUDA functions that printf() and assert() call in device code.
#pragma once

#include "emulator/engine/call_stack.hpp"
#include "emulator/engine/decoder.hpp"

namespace warpsweep::emulator {

void emit_printf(Decoder& decoder, const CallStack::Call& call);
void emit_failed_assertion(Decoder& decoder, const CallStack::Call& call);

}  // namespace warpsweep::emulator
