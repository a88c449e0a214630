// One `submit` of a run: the folder slurm/N, which says what each task of its job array is to do.
#pragma once

#include <optional>

#include "store/pending.hpp"

namespace warpsweep {

class Submission {
 public:
  // Submissions count from 1.
  Submission(const std::filesystem::path& run, uint64_t number);
  static std::optional<Submission> latest(const std::filesystem::path& run);

  // Makes the folder, and throws if another process has. On failure it leaves nothing behind.
  void create(const std::vector<PendingCases>& shards) const;
  void remove() const;

  [[nodiscard]] uint64_t number() const { return number_; }
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }
  // It runs its arguments.
  [[nodiscard]] std::filesystem::path script() const { return folder_ / "task.sh"; }
  [[nodiscard]] PendingCases pending(uint64_t shard) const;
  // The tasks of a search share one list, which has only the cases that were planned by then.
  [[nodiscard]] PendingCases pending_in_search() const;

  // Empty until sbatch has answered.
  [[nodiscard]] std::optional<Job> job() const;
  void set_job(const Job& job) const;

  // Notes that a start of this shard's task finished no case, and says how many have.
  [[nodiscard]] uint64_t note_idle_start(uint64_t shard) const;

 private:
  std::filesystem::path folder_;
  uint64_t number_;
};

}  // namespace warpsweep
