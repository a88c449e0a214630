#include "store/records.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <map>
#include <random>
#include <set>

#include "model/json.hpp"
#include "model/text.hpp"
#include "model/upgrades.hpp"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

AttemptStatus status_of(const Record& record) {
  return {record.attempt, record.outcome.status, record.outcome.audit && record.outcome.audit->conviction,
          record.outcome.cause == EndCause::machine_trouble};
}

std::vector<fs::path> record_files(const fs::path& folder) {
  std::vector<fs::path> files;
  if (!exists(folder)) return files;  // git and some archivers drop an empty folder.
  for (const fs::directory_entry& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == ".jsonl") files.push_back(entry.path());
  }
  std::sort(files.begin(), files.end());
  return files;
}

bool is_of_another_case(std::string_view line, const std::unordered_set<uint64_t>& cases) {
  const std::optional<uint64_t> id = leading_case_id(line);
  return id && !cases.contains(*id);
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
  if (!was_measured_by(record, method))
    return fmt::format("measured with `{}`, and this run with `{}`", record.method, method);
  return "";
}

// A command may read the records more than once.
void notice_once(const std::string& text) {
  static std::set<std::string> given;
  if (given.insert(text).second) notice(text);
}

}  // namespace

Record stamped(Record record) {
  record.host = host_name();
  record.job = slurm_job();
  record.at = utc_now();
  return record;
}

void RecordWriter::append(const Record& record) {
  if (!file_) {
    // Containers repeat host names and process numbers, so a random part tells writers apart.
    create_directory(folder_);
    file_.emplace(folder_ /
                  fmt::format("{}-{}-{:08x}.jsonl", utc_now("%Y%m%d-%H%M%S"), getpid(), std::random_device{}()));
  }
  file_->write(to_json_text(record) + "\n");
  is_synced_ = false;
  if (since_sync_.seconds() > 1) finish();
}

void RecordWriter::finish() {
  if (!file_ || is_synced_) return;
  file_->sync();
  is_synced_ = true;
  since_sync_ = {};
}

RecordReader::RecordReader(const Run& run, fs::path folder, const std::unordered_set<uint64_t>* only)
    : run_(&run), folder_(std::move(folder)), only_(only) {}

void RecordReader::read(const Visitor& visit, bool is_last_look) {
  for (const fs::path& path : record_files(folder_)) {
    const auto [found, is_new] = numbers_.try_emplace(path, files_.size());
    if (is_new) files_.push_back({path});
    read_file_on(found->second, visit, is_last_look);
  }
}

void RecordReader::read_file_on(uint32_t number, const Visitor& visit, bool is_last_look) {
  const Manifest& manifest = run_->manifest();
  const std::string method = method_text(manifest.measure);
  File& file = files_[number];
  std::map<std::string, uint64_t> foreign;
  std::ifstream stream = open_to_read(file.path);  // On NFS, only opening it shows what other machines have added.
  if (file.offset > 0) stream.seekg(static_cast<std::streamoff>(file.offset));
  for (std::string line; std::getline(stream, line); file.offset += line.size() + 1, ++file.lines) {
    if (trimmed(line).empty() || (only_ != nullptr && is_of_another_case(line, *only_))) continue;
    try {
      const auto record = from_json_text<Record>(line);
      if (const std::string why = why_foreign(record, manifest, method); !why.empty()) {
        ++foreign[why];
      } else {
        visit(record, {number, static_cast<uint32_t>(line.size()), file.offset});
      }
    } catch (const MalformedJson&) {
      if (stream.eof() && !is_last_look) break;
      notice_once(
          fmt::format("{}:{}: this line is not a whole record, and is left out", file.path.string(), file.lines + 1));
    }
  }
  if (stream.bad()) fail_to("read", file.path);
  for (const auto& [why, count] : foreign)
    notice_once(fmt::format("{}: left out {} {}", file.path.string(), counted(count, "record"), why));
}

AttemptStatuses read_statuses(const Run& run, const std::unordered_set<uint64_t>* only) {
  AttemptStatuses statuses;
  RecordReader(run, run.records_folder(), only).read_all([&](const Record& record, RecordPlace /*place*/) {
    AttemptStatus& highest = statuses[record.which.id];
    highest = std::max(highest, status_of(record));
  });
  return statuses;
}

}  // namespace warpsweep
