#include "measure/timeline.hpp"

#include "model/text.hpp"

namespace warpsweep {

Timeline take_timeline(Timer& timer, RoundRequest request) {
  Round round = timer.sample(request);
  if (round.samples.empty()) {
    request.gated = false;  // The marks have filled the launch queue.
    round = timer.sample(request);
  }
  for (Operation& operation : round.timeline) operation.label = plain_label(operation.label);
  return round.timeline;
}

}  // namespace warpsweep
