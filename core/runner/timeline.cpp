#include "runner/timeline.hpp"

#include <boost/core/demangle.hpp>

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

std::string plain_label(const std::string& label) {
  if (!label.starts_with("_Z")) return label;
  std::string name;
  int depth = 0;
  for (const char c : boost::core::demangle(label.c_str())) {
    if (c == '<' || c == '(') ++depth;
    if (depth == 0) name += c;
    if (c == '>' || c == ')') --depth;
  }
  return name.substr(name.find_last_of(": ") + 1);
}

}  // namespace warpsweep
