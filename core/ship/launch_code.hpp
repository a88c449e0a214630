// The C++ with which a launcher repeats one winner's launch, for any problem that the winner suits.
#pragma once

#include "ship/choices.hpp"

namespace warpsweep {

// What a task's `launch` takes.
struct LaunchSignature {
  // The task's own come first. Then come those sizes of data files that a launch needs, as `NAME.size`.
  Settings parameters;
  std::vector<std::string> buffers;

  // Adds a size that is not there yet.
  size_t place_of(const Expression& name);
};

// Whether a launcher's caller gives the buffer. The launcher lays the other buffers out in its scratch.
bool is_callers(const Description& description, const BufferDescription& buffer);

// The bodies of the functions of a `Winner` in launching.h.
struct LaunchCode {
  std::string suits, scratch_bytes, queue;
  std::string symbol;          // The kernel's.
  bool has_variables = false;  // A launch writes variables of the binary.
};

// `build` is that of the choice's winner.
LaunchCode launch_code(const Choice& choice, const Build& build, LaunchSignature& signature);

// The case's values as its launch had them.
CaseValues values_at_launch(const Choice& choice);

}  // namespace warpsweep
