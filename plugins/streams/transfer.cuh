// streams.transfer: copies between the host and the GPU.
// A copy engine can reach only pinned memory, which the system may not page out. So the driver moves pageable memory
// through a pinned buffer of its own, with the CPU, and the call does not return until it has.
#pragma once

#include <cstdint>
#include <warpsweep/plugin.cuh>

namespace streams {

struct Transfer {
  enum class Direction { h2d, d2h, both };

  size_t bytes = 256 << 20;
  Direction direction = Direction::h2d;
  ws::Buffer<uint8_t> host_in, device_out, device_in, host_out;

  static void describe(ws::Schema<Transfer>& s) {
    s.name("streams.transfer", "copies between the host and the GPU");
    s.param("bytes", &Transfer::bytes, "bytes in each direction").min(1);
    s.param("direction", &Transfer::direction, "host to device, device to host, or both at once")
        .names({"h2d", "d2h", "both"});
    s.variant("pageable", &Transfer::run, "ordinary host memory")
        .own_shape()
        .waits_on_host()
        .prepare(&Transfer::allocate<ws::pageable>);
    s.variant("pinned", &Transfer::run, "page-locked host memory").own_shape().prepare(&Transfer::allocate<ws::pinned>);
  }

  void setup(ws::Setup& s) const {
    const bool both = direction == Direction::both;
    s.work({.bytes = both ? 2 * bytes : bytes, .path = both ? ws::through_link_both_ways : ws::through_link});
  }

  template <ws::Space Host>
  void allocate(ws::Setup& s) {
    if (direction != Direction::d2h) {
      host_in = s.input("host_in", s.random<uint8_t>(bytes), Host);
      device_out = s.output<uint8_t>("device_out", bytes);
      s.expect(device_out, host_in.initial);
    }
    if (direction != Direction::h2d) {
      device_in = s.input("device_in", s.random<uint8_t>(bytes));
      host_out = s.output<uint8_t>("host_out", bytes, Host);
      s.expect(host_out, device_in.initial);
    }
  }

  // Each direction has a copy engine, but they run together only from different streams.
  void run(ws::Launch& launch) const {
    if (direction != Direction::d2h) launch.copy(device_out, host_in);
    if (direction != Direction::h2d) (direction == Direction::both ? launch.side(0) : launch).copy(host_out, device_in);
  }
};

}  // namespace streams
