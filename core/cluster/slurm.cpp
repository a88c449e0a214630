#include "cluster/slurm.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <optional>

#include "model/text.hpp"
#include "system/host.hpp"
#include "system/program.hpp"

namespace warpsweep::slurm {
namespace {

// These would filter squeue's answer, or undo options that a task depends on.
const std::vector<std::string> hidden_variables{"SQUEUE_", "SBATCH_WAIT=", "SBATCH_ERROR=", "SLURM_ARRAY_"};

ProgramResult call(const std::vector<std::string>& words, std::string_view harmless_error = "") {
  ProgramResult result = run_program(words, hidden_variables);
  if (!result.found) {
    throw Absent(fmt::format(
        "`{}` is not on the PATH; use a login node of a Slurm cluster, or with another scheduler `run --shard`",
        words.front()));
  }
  if (result.succeeded || (!harmless_error.empty() && result.err.find(harmless_error) != std::string::npos))
    return result;
  throw UserError(fmt::format("`{}` failed: {}", words.front(), trimmed(result.err.empty() ? result.out : result.err)));
}

// What follows `key` and its equals sign, to the end of the line.
std::optional<std::string> setting_text(std::string_view text, std::string_view key) {
  const size_t at = text.find(key);
  if (at == std::string_view::npos) return {};
  const std::string_view rest = text.substr(text.find('=', at) + 1);
  return lower(trimmed(rest.substr(0, rest.find('\n'))));
}

std::optional<uint64_t> setting(std::string_view text, std::string_view key) {
  const std::string value = setting_text(text, key).value_or("");
  uint64_t number = 0;
  return std::from_chars(value.data(), value.data() + value.size(), number).ec == std::errc{} ? std::optional(number)
                                                                                              : std::nullopt;
}

bool is_number(const std::string& text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string::npos;
}

}  // namespace

Site read_site() {
  const std::string config = call({"scontrol", "show", "config"}).out;
  constexpr uint64_t usual_limit = 1001;
  const uint64_t size = setting(config, "\nMaxArraySize").value_or(usual_limit);
  if (size == 0)
    throw UserError("this cluster allows no job arrays (MaxArraySize is 0); give each job a `run --shard`");
  return {
      .array_limit = std::clamp<uint64_t>(setting(config, "max_array_tasks").value_or(size), 1, size),
      .schedules_gpus = contains(split(setting_text(config, "\nGresTypes").value_or("gpu"), ", "), "gpu"),
      .cancels_preempted_jobs = contains(split(setting_text(config, "\nPreemptMode").value_or(""), ", "), "cancel")};
}

Job submit(const std::vector<std::string>& words) {
  const ProgramResult result = call(words);
  if (!trimmed(result.err).empty()) notice(std::string(trimmed(result.err)));
  // Sites add banners, so the answer is the last line that is nothing else.
  constexpr std::string_view wordy_start = "Submitted batch job ";
  Job job;
  for (const std::string& line : split(result.out, "\n")) {
    const std::vector<std::string> parts =
        split(trimmed(line.starts_with(wordy_start) ? line.substr(wordy_start.size()) : line), ";");
    if (!parts.empty() && parts.size() <= 2 && is_number(parts.front()))
      job = {parts.front(), parts.size() == 2 ? parts.back() : "", {}};
  }
  return job;
}

std::vector<LiveTask> live_tasks(const Job& job) {
  std::vector<std::string> words{"squeue", "--noheader", "--all", "--array", "--jobs=" + job.id, "--format=%i|%T|%R"};
  if (!job.cluster.empty()) words.push_back("--clusters=" + job.cluster);
  std::vector<LiveTask> tasks;
  // Slurm forgets a job soon after it ends.
  for (const std::string& line : split(call(words, "Invalid job id").out, "\n")) {
    const std::vector<std::string> parts = split(trimmed(line), "|");
    if (parts.size() >= 2 && parts.front().starts_with(job.id + "_"))
      tasks.push_back({parts[0], lower(parts[1]), parts.size() > 2 ? parts[2] : ""});
  }
  return tasks;
}

// The plain job id of an array's last task would restart the whole array.
void requeue_this_task() { call({"scontrol", "requeue", slurm_job()}); }

}  // namespace warpsweep::slurm
