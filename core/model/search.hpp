// What a search is asked to do, and what it stores as it goes.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "model/record.hpp"

namespace warpsweep {

// The metric by which cases are ranked.
struct Objective {
  std::string metric = "time";
  bool maximizes = false;

  // The metric, with a sign that makes the lowest best. Empty for a record that is not ok, or that lacks the metric.
  [[nodiscard]] std::optional<double> score_of(const Outcome& outcome) const;
  [[nodiscard]] double value_of(double score) const { return maximizes ? -score : score; }
  [[nodiscard]] bool is_time() const { return metric == "time" && !maximizes; }
  // Whether it is the time, or a rate of work, so that a slow case cannot win.
  [[nodiscard]] bool favours_speed() const;
  bool operator==(const Objective&) const = default;
};

enum class Strategy { model, random };
constexpr std::array<std::string_view, 2> strategy_names{"model", "random"};

// The names that a run gave to the data files of one sweep's axis.
struct FileAxis {
  uint64_t sweep = 0;
  std::string name;
  std::vector<std::string> values;
  bool operator==(const FileAxis&) const = default;
};

struct Search {
  // The budget of each problem. 0 sets no limit.
  uint64_t cases = 0;
  double seconds = 0;
  Objective objective;
  Strategy strategy = Strategy::model;
  uint64_t parallel = 12;  // So many of a problem's cases may be proposed and have no result yet; later on, more.
  // From the plan.
  uint64_t problems = 0;
  std::vector<FileAxis> file_axes;
  bool operator==(const Search&) const = default;
};

struct SpaceSize {
  double combinations = 0;  // Before `where`.
  double legal = 0;
  bool is_estimate = false;

  SpaceSize& operator+=(const SpaceSize& other);
  bool operator==(const SpaceSize&) const = default;
};

// A place in a search space: one variant of one sweep, and the position of each swept axis's value.
struct Configuration {
  uint32_t space = 0;
  std::vector<uint32_t> point;
  bool operator==(const Configuration&) const = default;
};

struct Proposal {
  Case which;
  Configuration configuration;
};

// Cases of one problem that were proposed together.
struct Batch {
  std::vector<Proposal> proposals;
  SpaceSize size;             // Of the problem.
  std::vector<double> model;  // What the model has learnt so far, for the next batch to start from.
  double seconds = 0;         // Spent on the problem before this batch.
  double spent_budget = 0;    // If the time has run out, the budget that did.
  bool is_exhausted = false;  // No further legal case could be found.
};

// One problem's batches, taken together.
struct SearchState {
  std::vector<Proposal> proposals;
  uint64_t batches = 0;
  Batch last;  // Without its proposals.

  void add(Batch batch);
  // Whether all its cases have been proposed. A larger budget may open it again.
  [[nodiscard]] bool is_closed(const Search& search) const;
  // Those that have been proposed, and any more that a budget of cases alone will bring.
  [[nodiscard]] uint64_t planned_cases(const Search& search) const;
};

// How far a run's search has come.
struct SearchOverview {
  struct Part {
    SpaceSize size;
    bool is_closed = false;
  };

  std::unordered_map<uint64_t, Part> problems;  // Those that have a case, by their `problem_hash`.
  uint64_t planned_cases = 0;
  uint64_t open_problems = 0;
  uint64_t open_ended_problems = 0;  // Open, with no number of cases to come.
};

}  // namespace warpsweep
