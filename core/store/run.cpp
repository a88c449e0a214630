#include "store/run.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "model/error.hpp"
#include "model/json.hpp"
#include "model/text.hpp"
#include "store/batches.hpp"
#include "store/copies.hpp"
#include "store/lock.hpp"
#include "system/files.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

constexpr const char* manifest_file = "plan.json";
constexpr const char* unfinished_manifest_file = "plan.json.part";
constexpr const char* cases_file = "cases.jsonl";

void write_cases(NewFile& file, const std::deque<Case>& cases) {
  constexpr size_t batch_bytes = 1 << 20;
  std::string batch;
  for (const Case& which : cases) {
    batch.append(to_json_text(which)).push_back('\n');
    if (batch.size() < batch_bytes) continue;
    file.write(batch);
    batch.clear();
  }
  file.write(batch);
  file.sync();
}

constexpr std::array made_files{manifest_file, unfinished_manifest_file, cases_file, "records", "plugins", "sources",
                                "data"};

void remove_made(const fs::path& folder) {
  std::error_code ignored;
  for (const char* made : made_files) remove_all(folder / made, ignored);
}

void remove_run(const fs::path& folder, bool and_folder) {
  remove_made(folder);
  std::error_code ignored;
  remove(folder / RunLock::file_name, ignored);
  if (and_folder) remove(folder, ignored);
}

[[noreturn]] void refuse_to_replace(const fs::path& folder) {
  throw UserError(fmt::format(
      "{} already holds a run; choose another --out, or pass it in place of the spec to finish it", folder.string()));
}

// `create` makes the lock first and the manifest last, and writes no record.
bool is_half_made(const fs::path& folder) {
  const auto is_ours = [](const fs::directory_entry& entry) {
    const std::string name = entry.path().filename();
    return name == RunLock::file_name || contains(made_files, name);
  };
  const fs::path lock = folder / RunLock::file_name;
  if (!is_directory(folder) || !is_regular_file(lock) || exists(folder / manifest_file)) return false;
  if (is_empty(lock)) return std::distance(fs::directory_iterator(folder), {}) == 1;
  return read_file(lock, 0).find("`warpsweep ") != std::string::npos && is_vacant(folder / "records") &&
         std::ranges::all_of(fs::directory_iterator(folder), is_ours);
}

}  // namespace

void Run::require_vacant(const fs::path& folder) {
  if (exists(folder / manifest_file)) refuse_to_replace(folder);
  if (!is_vacant(folder) && !is_half_made(folder)) {
    throw UserError(fmt::format("{} is in the way; --out takes a new or empty folder", folder.string()));
  }
}

bool Run::is_at(const fs::path& folder) {
  std::error_code ignored;
  return exists(folder / manifest_file, ignored);
}

bool Run::owns(const fs::path& file) {
  const fs::path parent = file.parent_path();
  for (fs::path above = parent; above.has_relative_path(); above = above.parent_path()) {
    if (above.filename() == "sources" && exists(above.parent_path() / manifest_file)) return true;
  }
  if (contains(std::array{"records", "playoffs", "audits", "profiles", "plugins", "data", "search"},
               parent.filename().string()))
    return exists(parent.parent_path() / manifest_file);
  if (contains(std::array{"slurm", "retries", "search"}, parent.parent_path().filename().string()))
    return exists(parent.parent_path().parent_path() / manifest_file);
  return contains(std::array{manifest_file, cases_file, RunLock::file_name}, file.filename().string()) &&
         exists(parent / manifest_file);
}

fs::path Run::claim_default_folder(const std::string& name) {
  std::string plain = name.substr(0, 100);
  std::ranges::replace_if(
      plain, [](char c) { return std::isalnum(static_cast<unsigned char>(c)) == 0 && c != '-'; }, '_');
  const std::string stem = fmt::format("results/{}-{}", plain, utc_now("%Y%m%d-%H%M%S"));
  fs::create_directories("results");
  for (int number = 1;; ++number) {
    fs::path folder = number == 1 ? stem : fmt::format("{}-{}", stem, number);
    if (create_directory(folder)) return folder;
  }
}

Run Run::create(const fs::path& folder, Manifest manifest, const std::deque<Case>& cases) {
  require_vacant(folder);
  const bool was_half_made = is_half_made(folder);
  const bool made_folder = create_directories(folder);
  RunLock lock(folder);
  if (const std::optional<std::string> holder = lock.take({}, "check, run or submit"))
    throw UserError(fmt::format("{} is in use by {}; choose another --out", folder.string(), *holder));
  if (exists(folder / manifest_file)) refuse_to_replace(folder);  // It was made before this process had the lock.
  if (was_half_made) remove_made(folder);
  NewFile cases_out(folder / cases_file);
  try {
    write_cases(cases_out, cases);
    create_directory(folder / "records");
    create_directory(folder / "plugins");
    copy_files_in(manifest, folder);
    manifest.case_count = cases.size();
    // The folder is a run only once it is whole.
    write_new_file(folder / unfinished_manifest_file, to_json_text(manifest) + "\n");
    rename(folder / unfinished_manifest_file, folder / manifest_file);
  } catch (...) {
    remove_run(folder, made_folder);
    throw;
  }
  return {folder, std::move(manifest)};
}

Run Run::open(const fs::path& folder) {
  const fs::path file = folder / manifest_file;
  if (is_half_made(folder)) {
    throw UserError(
        fmt::format("{} is not yet a run: if the command that was making it has stopped, give that command again",
                    folder.string()));
  }
  if (!is_directory(folder) || !exists(file)) {
    throw UserError(fmt::format("{} is not a run: {}", folder.string(),
                                exists(folder) ? "a run is a folder with a plan.json, which `warpsweep run SPEC` makes"
                                               : "there is no such folder"));
  }
  try {
    return {folder, from_json_text<Manifest>(read_file(file))};
  } catch (const MalformedJson& error) {
    throw UserError(fmt::format("{} is damaged: {}", file.string(), error.what()));
  }
}

FoundBenchmark Run::benchmark_for(const Problem& problem) const {
  const FoundBenchmark found = find_benchmark(manifest_.plugins, problem.benchmark);
  if (found.plugin == nullptr) {
    throw UserError(fmt::format("{} is damaged: its plan has no plugin for `{}`", folder_.string(), problem.benchmark));
  }
  return found;
}

const Variant& Run::variant_of(const Case& which) const {
  const Variant* variant = find_named(benchmark_for(*which.problem).benchmark->variants, which.variant);
  if (variant == nullptr)
    throw UserError(fmt::format("{} is damaged: its plan has no variant `{}`", folder_.string(), which.variant));
  return *variant;
}

void Run::replace_search(const Search& search, const std::vector<std::string>& overrides) {
  if (manifest_.search == search) return;
  manifest_.search = search;
  manifest_.overrides.insert(manifest_.overrides.end(), overrides.begin(), overrides.end());
  publish_file(folder_ / manifest_file, to_json_text(manifest_) + "\n", IfPresent::replace);
}

void Run::undo_create(bool and_folder) const {
  RunLock lock(folder_);
  const bool has_begun = lock.take({}, "submit") || !is_vacant(records_folder()) || exists(folder_ / "slurm");
  if (!has_begun) remove_run(folder_, and_folder);
}

void Run::for_each_case(const std::function<void(const Case&, uint64_t)>& visit) const {
  if (manifest_.search) {
    for (uint64_t problem = 0, position = 0; problem < manifest_.search->problems; ++problem) {
      SearchState state;
      read_new_batches(*this, problem, state);
      for (const Proposal& proposal : state.proposals) visit(proposal.which, position++);
    }
    return;
  }
  CaseReader reader(*this);
  for (uint64_t position = 0; position < manifest_.case_count; ++position) visit(reader.at(position), position);
}

void Run::for_each_case_id(const std::function<void(uint64_t, uint64_t)>& visit) const {
  if (manifest_.search) return for_each_case([&](const Case& which, uint64_t position) { visit(which.id, position); });
  CaseReader reader(*this);
  for (uint64_t position = 0; position < manifest_.case_count; ++position) visit(reader.id_at(position), position);
}

CaseReader::CaseReader(const Run& run)
    : file_(run.folder() / cases_file), case_count_(run.manifest().case_count), stream_(open_to_read(file_)) {}

Case CaseReader::at(uint64_t position) {
  read_up_to(position);
  return parse_line();
}

uint64_t CaseReader::id_at(uint64_t position) {
  read_up_to(position);
  const std::optional<uint64_t> id = line_.ends_with("}}") ? leading_case_id(line_) : std::nullopt;
  return id ? *id : parse_line().id;
}

void CaseReader::read_up_to(uint64_t position) {
  for (; next_ <= position; ++next_) {
    if (!std::getline(stream_, line_))
      throw UserError(fmt::format("{} is cut short: it has {} of the plan's {}", file_.string(), next_,
                                  counted(case_count_, "case")));
  }
}

Case CaseReader::parse_line() const {
  try {
    return from_json_text<Case>(line_);
  } catch (const MalformedJson& error) {
    throw UserError(fmt::format("{}:{}: the plan is damaged: {}", file_.string(), next_, error.what()));
  }
}

}  // namespace warpsweep
