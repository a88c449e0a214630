// A run folder: plan.json, cases.jsonl, plugins/, sources/, data/, records/, playoffs/, audits/, profiles/, search/ and
// its lock.
#pragma once

#include <deque>
#include <filesystem>
#include <fstream>
#include <functional>

#include "data/array.hpp"
#include "model/manifest.hpp"

namespace warpsweep {

class Run {
 public:
  // Refuses a folder that holds anything but what an interrupted call left. Copies the manifest's plugins and data in.
  // On failure it leaves nothing behind.
  static Run create(const std::filesystem::path& folder, Manifest manifest, const std::deque<Case>& cases);
  static Run open(const std::filesystem::path& folder);

  // For this process only: the plan on disk stays as it is.
  void ask_for_counters() { manifest_.measure.counters = true; }
  // Also on disk, so the caller must hold the whole run's lock. `overrides` are noted beside the earlier ones.
  void replace_search(const Search& search, const std::vector<std::string>& overrides);
  // Removes what `create` made, unless another process has begun the run.
  void undo_create(bool and_folder) const;

  // Throws unless `create` could use the folder.
  static void require_vacant(const std::filesystem::path& folder);
  static bool is_at(const std::filesystem::path& folder);
  // Whether a file at this canonical path is, or would be read as, a part of some run.
  static bool owns(const std::filesystem::path& file);
  // Makes and returns results/<name>-<time>, with a number added if another run has just taken that.
  static std::filesystem::path claim_default_folder(const std::string& name);

  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  [[nodiscard]] std::filesystem::path records_folder() const { return folder_ / "records"; }
  [[nodiscard]] std::filesystem::path playoffs_folder() const { return folder_ / "playoffs"; }
  [[nodiscard]] std::filesystem::path audits_folder() const { return folder_ / "audits"; }
  [[nodiscard]] std::filesystem::path profiles_folder() const { return folder_ / "profiles"; }
  [[nodiscard]] std::filesystem::path search_folder() const { return folder_ / "search"; }
  [[nodiscard]] std::filesystem::path build_conditions_file() const { return folder_ / "sources/built_with.txt"; }
  [[nodiscard]] const Manifest& manifest() const { return manifest_; }

  // Both throw a UserError if the plan is damaged, and lacks what is asked for.
  [[nodiscard]] FoundBenchmark benchmark_for(const Problem& problem) const;
  [[nodiscard]] const Variant& variant_of(const Case& which) const;

  // Each of these throws if the run's copy is no longer what it was planned with.
  [[nodiscard]] std::filesystem::path unchanged_file_of(const Plugin& plugin) const;
  // For a built plugin of a GPU's run, whose `emulator_hash` is set.
  [[nodiscard]] std::filesystem::path unchanged_emulator_file_of(const Plugin& plugin) const;
  // With the text of its files.
  [[nodiscard]] Source source_of(const Plugin& plugin) const;
  [[nodiscard]] Array array_named(const std::string& name) const;

  // Streams the plan, in order. That of a search is what it has proposed so far.
  void for_each_case(const std::function<void(const Case&, uint64_t position)>& visit) const;
  // The same, far quicker.
  void for_each_case_id(const std::function<void(uint64_t id, uint64_t position)>& visit) const;

 private:
  Run(std::filesystem::path folder, Manifest manifest) : folder_(std::move(folder)), manifest_(std::move(manifest)) {}

  std::filesystem::path folder_;
  Manifest manifest_;
};

// Reads chosen cases of a run's plan, and passes over the rest without parsing them.
class CaseReader {
 public:
  explicit CaseReader(const Run& run);
  // Positions must rise from call to call.
  Case at(uint64_t position);
  uint64_t id_at(uint64_t position);

 private:
  void read_up_to(uint64_t position);
  [[nodiscard]] Case parse_line() const;

  std::filesystem::path file_;
  uint64_t case_count_;
  std::ifstream stream_;
  uint64_t next_ = 0;
  std::string line_;
};

}  // namespace warpsweep
