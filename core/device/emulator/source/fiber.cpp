#include "device/emulator/source/fiber.hpp"

// Boost's own fiber class unwinds an abandoned stack, through a plugin's frames, so the layer under it is used.
#include <boost/context/detail/fcontext.hpp>

namespace warpsweep::emulator {

namespace context = boost::context::detail;

void Fiber::start(std::byte* top, void (*body)(void*), void* argument) {
  body_ = body;
  argument_ = argument;
  own_ = context::make_fcontext(top, stack_bytes, [](context::transfer_t from) {
    Fiber& fiber = *static_cast<Fiber*>(from.data);
    fiber.resumer_ = from.fctx;
    fiber.body_(fiber.argument_);
  });
}

void Fiber::resume() { own_ = context::jump_fcontext(own_, this).fctx; }

void Fiber::suspend() { resumer_ = context::jump_fcontext(resumer_, nullptr).fctx; }

}  // namespace warpsweep::emulator
