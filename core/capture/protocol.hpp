// The messages between `warpsweep capture` and the library that it injects into the program.
#pragma once

#include <nlohmann/json.hpp>

#include "capture/launch.hpp"
#include "system/child.hpp"

namespace warpsweep {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Dim3, x, y, z)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(TensorMap, address, type, swizzle, promotion, fills_with_nan, sizes, strides, box,
                                   steps)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(DeviceCode, cubin)

inline void to_json(nlohmann::json& json, const KernelLaunch& launch) {
  json = {launch.grid,      launch.block,          launch.shared_bytes,
          launch.arguments, launch.is_cooperative, launch.cluster.value_or(Dim3{})};
}
inline void from_json(const nlohmann::json& json, KernelLaunch& launch) {
  launch = {json.at(0), json.at(1), json.at(2), json.at(3), json.at(4)};
  if (const Dim3 cluster = json.at(5); cluster.volume() > 1) launch.cluster = cluster;
}

namespace capture {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(Range, begin, end)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ProgramAllocation, range, place)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PlacedMap, argument, offset, map)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(PausedLaunch, symbol, code, launch, maps, allocations, has_textures, ordinal,
                                   numbering)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ShapeTally, symbol, grid, block, launches, launches_in_graphs, nanoseconds,
                                   first_launch)

// The library finds the socket to connect to, and the file through which it shows device memory, in these variables.
constexpr const char* socket_variable = "WARPSWEEP_CAPTURE_SOCKET";
constexpr const char* window_variable = "WARPSWEEP_CAPTURE_WINDOW";

namespace tags {

// From the library.
constexpr char tally = 't';       // Some ShapeTally, of launches since the last such message.
constexpr char new_kernel = 'k';  // A symbol. The reply is the number of its launch to pause at, or 0.
constexpr char paused = 'p';      // A PausedLaunch. The library then serves requests until `go_on`.
constexpr char refusal = 'n';     // Why the library cannot listen, cannot pause, or cannot serve a request.
// To the library, for the functions of a PausedProgram.
constexpr char read = 'r', variable = 'v', launch = 'l', go_on = 'g';
// From either.
constexpr char reply = 'y';

}  // namespace tags

inline Message message_of(char tag, const nlohmann::json& value) {
  Message message{tag, ""};
  nlohmann::json::to_cbor(value, message.body);
  return message;
}

template <class Value>
Value value_in(const Message& message) {
  return nlohmann::json::from_cbor(message.body).get<Value>();
}

}  // namespace capture
}  // namespace warpsweep
