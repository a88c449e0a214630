// What warps wait for at a line, in words.
#pragma once

#include "explain/line_costs.hpp"

namespace warpsweep {

// The kinds of wait that have words of their own. `running` stands for a warp that issues or is about to, and `unknown`
// for a wait whose cause could not be found.
enum class Wait {
  running,
  unknown,
  load,
  global_queue,
  local,
  atomic,
  shared,
  shared_or_special,
  shuffle,
  special,
  async_copy,
  mbarrier,
  barrier,
  fence,
  sleep,
  tensor,
  fetch
};

// `stall` is a key of LineProfile::stalls.
Wait wait_of(std::string_view stall);
// Ends "warps wait": "for data from global memory".
std::string_view wait_text(Wait wait);
// Empty unless the instructions of the lines and the case show that the advice could apply. `lines` is their sum.
std::string advice_on(Wait wait, const LineProfile& lines, const Outcome& outcome);

// Adds a line's counts to a sum of lines.
void add_to(LineProfile& sum, const LineProfile& line);
// How many of the lines' instructions did such work. 0 in a profile from release 0.2.
double count_of(const LineProfile& lines, Work work);

}  // namespace warpsweep
