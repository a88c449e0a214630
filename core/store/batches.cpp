#include "store/batches.hpp"

#include <fmt/format.h>

#include "model/index.hpp"
#include "model/json.hpp"
#include "system/files.hpp"

namespace warpsweep {
namespace {

std::filesystem::path batch_file(const Run& run, size_t problem, uint64_t number) {
  return run.search_folder() / std::to_string(problem) / fmt::format("{}.json", number);
}

}  // namespace

bool read_new_batches(const Run& run, size_t problem, SearchState& state) {
  const uint64_t before = state.batches;
  for (std::filesystem::path file; exists(file = batch_file(run, problem, state.batches));) {
    try {
      state.add(from_json_text<Batch>(read_file(file)));
    } catch (const MalformedJson& error) {
      throw UserError(fmt::format("{} is damaged: {}", file.string(), error.what()));
    }
  }
  return state.batches > before;
}

void store_batch(const Run& run, size_t problem, const SearchState& state, const Batch& batch) {
  publish_file(batch_file(run, problem, state.batches), to_json_text(batch) + "\n", IfPresent::keep);
}

std::optional<SearchOverview> read_overview(const Run& run) {
  const std::optional<Search>& search = run.manifest().search;
  if (!search) return {};
  SearchOverview overview;
  for (size_t problem = 0; problem < search->problems; ++problem) {
    SearchState state;
    read_new_batches(run, problem, state);
    const bool is_closed = state.is_closed(*search);
    const uint64_t planned = state.planned_cases(*search);
    overview.planned_cases += planned;
    overview.open_problems += is_closed ? 0 : 1;
    overview.open_ended_problems += !is_closed && planned == state.proposals.size() ? 1 : 0;
    if (state.proposals.empty()) continue;
    const Problem& first = *state.proposals.front().which.problem;
    overview.problems[problem_hash(run.benchmark_for(first).benchmark->task, first.params)] = {state.last.size,
                                                                                               is_closed};
  }
  return overview;
}

}  // namespace warpsweep
