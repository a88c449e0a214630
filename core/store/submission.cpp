#include "store/submission.hpp"

#include <fmt/format.h>

#include "model/error.hpp"
#include "model/json.hpp"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

constexpr const char* pending_file = "tickets.txt";
constexpr const char* job_file = "job.json";

}  // namespace

Submission::Submission(const fs::path& run, uint64_t number)
    : folder_(absolute(run) / "slurm" / std::to_string(number)), number_(number) {}

std::optional<Submission> Submission::latest(const fs::path& run) {
  std::optional<Submission> found;
  for (Submission next(run, 1); exists(next.folder()); next = {run, next.number() + 1}) found = next;
  return found;
}

void Submission::create(const std::vector<PendingCases>& shards) const {
  create_directory(folder_.parent_path());
  if (!create_directory(folder_)) throw UserError("another `submit` of this run has just begun");
  try {
    write_new_file(folder_ / pending_file, pending_text(shards));
    write_new_file(script(), "#!/bin/sh\nexec \"$@\"\n");
  } catch (...) {
    remove();
    throw;
  }
}

void Submission::remove() const {
  std::error_code ignored;
  remove_all(folder_, ignored);
  fs::remove(folder_.parent_path(), ignored);  // Only if it is now empty.
}

PendingCases Submission::pending(uint64_t shard) const { return read_pending(folder_ / pending_file, shard); }

PendingCases Submission::pending_in_search() const { return read_pending(folder_ / pending_file, 0, true); }

std::optional<Job> Submission::job() const {
  if (!exists(folder_ / job_file)) return {};
  try {
    return from_json_text<Job>(read_file(folder_ / job_file));
  } catch (const MalformedJson&) {
    return {};  // It is being written, or its writer was killed.
  }
}

void Submission::set_job(const Job& job) const { write_new_file(folder_ / job_file, to_json_text(job) + "\n"); }

uint64_t Submission::note_idle_start(uint64_t shard) const {
  uint64_t count = 1;
  while (!create_directory(folder_ / fmt::format("idle-{}-{}", shard, count))) ++count;
  return count;
}

}  // namespace warpsweep
