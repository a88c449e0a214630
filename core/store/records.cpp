#include "store/records.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <map>
#include <random>
#include <set>

#include "model/json.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

Standing standing_of(const Record& record) { return {record.attempt, record.outcome.status}; }

std::vector<fs::path> record_files(const fs::path& folder) {
  std::vector<fs::path> files;
  if (!exists(folder)) return files;  // git and some archivers drop an empty folder.
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == ".jsonl") files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

// Our writers put the id right after `start`. A line that has it elsewhere gets parsed.
bool is_of_another_case(std::string_view line, const std::string& start, const std::unordered_set<uint64_t>& cases) {
  if (!line.starts_with(start)) return false;
  uint64_t id = 0;
  std::from_chars(line.data() + start.size(), line.data() + line.size(), id, 16);
  return !cases.contains(id);
}

// Empty for a record that is the run's own. A case's id is the same in every run that has it, so it cannot tell.
std::string why_foreign(const Record& record, const Manifest& manifest, const std::string& method) {
  if (record.device.kind != manifest.device_kind) {
    return record.device.kind == DeviceKind::emulator ? "from the emulator, and this run is for a GPU"
                                                      : "from a GPU, and this run is for the emulator";
  }
  const Plugin* plugin = find_benchmark(manifest.plugins, record.which.problem->benchmark).plugin;
  if (plugin != nullptr && record.plugin_hash != plugin->hash) {
    return fmt::format("from another build of `{}` ({}, and this run's is {})", plugin->name, record.plugin_hash,
                       plugin->hash);
  }
  if (!record.method.empty() && record.method != method)
    return fmt::format("measured with `{}`, and this run with `{}`", record.method, method);
  return "";
}

// A command may read the records more than once.
void notice_once(const std::string& text) {
  static std::set<std::string> given;
  if (given.insert(text).second) notice(text);
}

void for_each_record(const Run& run, const fs::path& folder, const std::unordered_set<uint64_t>* only,
                     const std::function<void(Record)>& visit) {
  const std::string start = fmt::format(R"({{"format":{},"case":")", run.manifest().format);
  const std::string method = method_text(run.manifest().measure);
  for (const fs::path& file : record_files(folder)) {
    std::map<std::string, uint64_t> foreign;
    std::ifstream stream = open_to_read(file);
    uint64_t number = 1;
    for (std::string line; std::getline(stream, line); ++number) {
      if (only != nullptr && is_of_another_case(line, start, *only)) continue;
      try {
        if (trimmed(line).empty()) continue;
        auto record = from_json_text<Record>(line);
        if (const std::string why = why_foreign(record, run.manifest(), method); !why.empty()) {
          ++foreign[why];
        } else {
          visit(std::move(record));
        }
      } catch (const MalformedJson&) {
        notice(fmt::format("{}:{}: this line is not a whole record, and is left out", file.string(), number));
      }
    }
    if (stream.bad()) fail_to("read", file);
    for (const auto& [why, count] : foreign)
      notice_once(fmt::format("{}: left out {} {}", file.string(), counted(count, "record"), why));
  }
}

}  // namespace

void RecordWriter::append(const Record& record) {
  if (!file_) {
    // Containers repeat host names and process numbers, so a random part tells writers apart.
    create_directory(folder_);
    file_.emplace(folder_ /
                  fmt::format("{}-{}-{:08x}.jsonl", utc_now("%Y%m%d-%H%M%S"), getpid(), std::random_device{}()));
  }
  file_->write(to_json_text(record, format_) + "\n");
  if (since_sync_.seconds() > 1) finish();
}

void RecordWriter::finish() {
  if (file_) file_->sync();
  since_sync_ = {};
}

std::vector<Record> merged_records(const Run& run, const std::unordered_set<uint64_t>* only) {
  std::unordered_map<uint64_t, Record> winners;
  std::unordered_map<uint64_t, std::string> once_wrong;
  for_each_record(run, run.records_folder(), only, [&](Record record) {
    if (record.outcome.status == Status::wrong) once_wrong.try_emplace(record.which.id, record.outcome.message);
    const auto [winner, is_first] = winners.try_emplace(record.which.id);
    if (is_first || standing_of(record) > standing_of(winner->second)) winner->second = std::move(record);
  });
  for_each_record(run, run.playoffs_folder(), only, [&](Record finalist) {
    const auto winner = winners.find(finalist.which.id);
    if (winner == winners.end() || standing_of(winner->second) != standing_of(finalist)) return;
    winner->second.playoff = std::move(finalist.playoff);
    winner->second.outcome.metrics = std::move(finalist.outcome.metrics);
    winner->second.outcome.samples = std::move(finalist.outcome.samples);
  });
  // A run's plugins never change, so such a case was only lucky the second time.
  for (const auto& [id, message] : once_wrong) {
    Outcome& outcome = winners.at(id).outcome;
    if (outcome.status == Status::ok) outcome.warnings.push_back("an earlier attempt was wrong: " + message);
  }
  std::vector<Record> merged;
  merged.reserve(winners.size());
  if (only != nullptr) {
    for (auto& [id, winner] : winners) merged.push_back(std::move(winner));
    return merged;
  }
  run.for_each_case([&](const Case& which, uint64_t /*position*/) {
    if (auto winner = winners.extract(which.id)) merged.push_back(std::move(winner.mapped()));
  });
  if (!winners.empty()) {
    notice(fmt::format("{} holds records of {} outside its plan, which are left out", run.folder().string(),
                       counted(winners.size(), "case")));
  }
  return merged;
}

std::vector<Case> missing_cases(const Run& run, const std::vector<Record>& records) {
  std::vector<Case> missing;
  if (records.size() == run.manifest().case_count) return missing;
  std::unordered_set<uint64_t> recorded;
  for (const Record& record : records) recorded.insert(record.which.id);
  run.for_each_case([&](const Case& which, uint64_t /*position*/) {
    if (!recorded.contains(which.id)) missing.push_back(which);
  });
  return missing;
}

Standings read_standings(const Run& run, const std::unordered_set<uint64_t>* only) {
  Standings standings;
  for_each_record(run, run.records_folder(), only, [&](const Record& record) {
    Standing& standing = standings[record.which.id];
    standing = std::max(standing, standing_of(record));
  });
  return standings;
}

}  // namespace warpsweep
