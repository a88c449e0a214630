#include "measure/remembered_answer.hpp"

#include <algorithm>

namespace warpsweep {
namespace {

// Whether the results stay right when every input is filled with `byte`. The launcher has no kernel that such inputs
// could send out of bounds.
bool is_right_with_inputs_of(uint8_t byte, const ReadyCase& ready, const std::vector<const Buffer*>& inputs) {
  Checker checker(ready);
  checker.start_afresh(Poison::all_ones, Poison::all_ones);
  for (const Buffer* input : inputs) ready.device.fill(input->region(), byte);
  checker.launch();
  for (const Buffer* input : inputs) input->reset();
  const std::vector<Difference> differences = ready.device.compare(comparisons_of(ready.fixture.expectations()));
  return !differences.empty() && std::ranges::all_of(differences, [](const Difference& one) { return !one.first; });
}

}  // namespace

void require_fresh_answer(const ReadyCase& ready, Checker& checker) {
  const SeenLaunch& seen = ready.watch.seen();
  if (!seen.kernels.empty() || seen.launches_graph || !seen.copies || !checker.has_time_for(2)) return;
  std::vector<const Buffer*> inputs;
  for (const Buffer* buffer : ready.fixture.buffers()) {
    if (buffer->spec().role == BufferRole::input) inputs.push_back(buffer);
  }
  // The inputs may hold one of these bytes to begin with, but not both.
  if (inputs.empty() || !is_right_with_inputs_of(0, ready, inputs) || !is_right_with_inputs_of(1, ready, inputs))
    return;
  throw CaseEnded(Status::wrong,
                  "it only copies an answer that it worked out earlier: with other inputs, its results are the same");
}

}  // namespace warpsweep
