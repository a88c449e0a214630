// The two functions of CUDA's that printf() and assert() call.
#pragma once

#include "device/emulator/ptx/call_stack.hpp"
#include "device/emulator/ptx/decoder.hpp"

namespace warpsweep::ptx {

void emit_printf(Decoder& decoder, const CallStack::Call& call);
void emit_failed_assertion(Decoder& decoder, const CallStack::Call& call);

}  // namespace warpsweep::ptx
