// A run's records. Each writer has a file of its own, so none needs a lock.
#pragma once

#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "model/record.hpp"
#include "store/run.hpp"
#include "system/files.hpp"
#include "system/host.hpp"

namespace warpsweep {

class RecordWriter {
 public:
  explicit RecordWriter(const Run& run) : RecordWriter(run, run.records_folder()) {}
  RecordWriter(const Run& run, std::filesystem::path folder)
      : folder_(std::move(folder)), format_(run.manifest().format) {}

  // The record outlives this process once this returns, and the machine after the next second's record, or `finish`.
  void append(const Record& record);
  void finish();

 private:
  std::filesystem::path folder_;
  int format_;
  std::optional<NewFile> file_;  // Made with the first record.
  Stopwatch since_sync_;
};

// Of a case's records the highest attempt wins, then the worst status, then the first by file name and line.
// A line that is not a whole record gets a notice and is left out. So does a record from another build of the plugin,
// kind of device or method.

// The winning record of each case that has one, in the plan's order. That of a playoff's finalist has the result,
// the times and the samples of its last playoff. With `only`, of just those cases, in no order.
std::vector<Record> merged_records(const Run& run, const std::unordered_set<uint64_t>* only = nullptr);

// The planned cases that have none of these records.
std::vector<Case> missing_cases(const Run& run, const std::vector<Record>& records);

// Just enough of a winning record to decide what is left to do.
struct Standing {
  int64_t attempt = 0;
  Status status = Status::ok;
  auto operator<=>(const Standing&) const = default;
};
using Standings = std::unordered_map<uint64_t, Standing>;
// With `only`, of just those cases, which spares a task the parsing of all other tasks' records.
Standings read_standings(const Run& run, const std::unordered_set<uint64_t>* only = nullptr);

}  // namespace warpsweep
