// What a replay should leave, and whether a later replay has left that.
#pragma once

#include "capture/replay.hpp"

namespace warpsweep::capture {

// Launches a few times, and notes in each stretch what the launch changes and how steadily. False if a launch fails.
bool learn_answers(Replay& replay);

enum class Likeness { within_noise, within_rounding };

// Whether the last launch has left the answer in the part of the pieces that lies in the range.
bool has_answer_in(Replay& replay, const Range& range, Likeness likeness = Likeness::within_noise);
bool has_answer_outside(Replay& replay, const Range& range, Likeness likeness = Likeness::within_noise);

// The stretch's element, from its signature, or else from the answer's bits in `used`.
Members members_of(const Replay& replay, const Stretch& stretch, const Range& used);

}  // namespace warpsweep::capture
