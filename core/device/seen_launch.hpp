// What a device saw of one launch of code that does not announce its kernels, such as a launcher or a library.
#pragma once

#include <warpsweep/abi.h>

#include "model/record.hpp"

namespace warpsweep {

struct SeenKernel {
  std::string name;  // Mangled.
  ws_kernel facts{};
  double cost = 0;  // Only to compare kernels: rough seconds on a GPU, and basic blocks on the emulator.
  bool was_refused = false;
  std::string exceeded_limit{};  // The reason for a refusal that `facts` do not show, as of a cooperative grid.
  bool is_unjoined = false;      // It ran on another stream, and the main stream did not wait for it.
};

struct SeenLaunch {
  std::vector<SeenKernel> kernels;     // In the order of their launches.
  std::vector<std::string> host_work;  // What else kept the host busy, each once: "allocates memory".
  bool waits = false;                  // The host surely waited for the device.
  bool copies = false, launches_graph = false;
  bool uses_main_stream = false, uses_default_stream = false, uses_own_stream = false;
};

// A launch's kernels cannot be seen or replaced; the message says why.
class CannotWatch : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace warpsweep
