// Finding the results whose checks could hardly fail.
#pragma once

#include "verify/fixture.hpp"

namespace warpsweep {

struct IdleResult {
  enum class Kind {
    constant,   // The right answer has one value throughout.
    unchanged,  // The right answer is the buffer's first contents.
    unchecked   // The buffer's own check passes before any launch.
  };

  const Buffer* buffer = nullptr;
  Kind kind = Kind::constant;
  bool is_from_reference = false;

  // "the right answer leaves inout `x` as it was".
  [[nodiscard]] std::string text() const;
};

struct IdleResults {
  std::vector<IdleResult> results;
  bool are_all = false;  // No result of the problem is left whose check means something.
};

// `fixture` is a problem's, and is sealed. Its own checks are tried only if there is a `launch` to give them: a
// plugin's check may count on a launch having run.
IdleResults find_idle_results(Device& device, const Fixture& fixture, const ws_launch* launch);

}  // namespace warpsweep
