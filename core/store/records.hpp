// A run's records. Each writer has a file of its own, so none needs a lock.
#pragma once

#include <optional>
#include <unordered_map>
#include <unordered_set>
#include <vector>

#include "model/index.hpp"
#include "store/run.hpp"
#include "system/files.hpp"
#include "system/host.hpp"

namespace warpsweep {

// The record, with this host, this Slurm job and the present time.
Record stamped(Record record);

class RecordWriter {
 public:
  explicit RecordWriter(const Run& run) : RecordWriter(run.records_folder()) {}
  explicit RecordWriter(std::filesystem::path folder) : folder_(std::move(folder)) {}

  // The record outlives this process once this returns, and the machine after the next second's record, or `finish`.
  void append(const Record& record);
  void finish();

 private:
  std::filesystem::path folder_;
  std::optional<NewFile> file_;  // Made with the first record.
  Stopwatch since_sync_;
  bool is_synced_ = true;
};

// A line that is not a whole record gets a notice and is left out. So does a record from another build of the plugin,
// kind of device or method.
class RecordReader {
 public:
  using Visitor = std::function<void(const Record&, RecordPlace)>;

  // With `only`, it passes over other cases' lines without parsing them. The run must outlive it.
  RecordReader(const Run& run, std::filesystem::path folder, const std::unordered_set<uint64_t>* only = nullptr);

  // By file name, and then by line.
  void read_all(const Visitor& visit) { read(visit, true); }
  // Those that have been written since the last call. A line that has no end yet is left for the next.
  void read_new(const Visitor& visit) { read(visit, false); }
  // Of a record that it has visited.
  [[nodiscard]] const std::filesystem::path& file_of(const RecordPlace& place) const { return files_[place.file].path; }

 private:
  struct File {
    std::filesystem::path path;
    uint64_t offset = 0, lines = 0;  // That have been read.
  };

  void read(const Visitor& visit, bool is_last_look);
  void read_file_on(uint32_t number, const Visitor& visit, bool is_last_look);

  const Run* run_;
  std::filesystem::path folder_;
  const std::unordered_set<uint64_t>* only_;
  std::vector<File> files_;
  std::map<std::filesystem::path, uint32_t> numbers_;
};

// Of a case's records the highest attempt wins, then the worst status, then the first by file name and line.
struct AttemptStatus {
  int64_t attempt = 0;
  Status status = Status::ok;
  bool is_conviction = false;
  bool is_machine_trouble = false;
  auto operator<=>(const AttemptStatus&) const = default;
};
using AttemptStatuses = std::unordered_map<uint64_t, AttemptStatus>;
// With `only`, of just those cases, which spares a task the parsing of all other tasks' records.
AttemptStatuses read_statuses(const Run& run, const std::unordered_set<uint64_t>* only = nullptr);

}  // namespace warpsweep
