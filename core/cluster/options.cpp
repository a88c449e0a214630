#include "cluster/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "cluster/gpu_request.hpp"
#include "cluster/option_values.hpp"
#include "model/regex.hpp"
#include "model/text.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

constexpr std::string_view throttle_option = "--array=%";

struct Reserved {
  std::string_view name, letter, reason;
};
constexpr std::array<Reserved, 8> reserved{{
    {"--array", "-a", "--shards sets the number of tasks, and --array=%N how many run at once"},
    {"--output", "-o", "the logs go in the run's folder"},
    {"--error", "-e", "the logs go in the run's folder"},
    {"--open-mode", "", "a requeued task adds to its log"},
    {"--signal", "", "a task needs its own warning of the wall limit"},
    {"--wrap", "", "the tasks run warpsweep"},
    {"--wait", "-W", "`warpsweep status` says when the run is done"},
    {"--test-only", "", "--dry-run shows what would be submitted"},
}};

bool is_option(const std::string& word) { return word.starts_with('-'); }

// sbatch would take a word that belongs to no option for the script to run.
void refuse_stray_words(const std::vector<std::string>& words) {
  for (size_t i = 0; i < words.size(); ++i) {
    const bool may_be_a_value = i > 0 && is_option(words[i - 1]) && words[i - 1].find('=') == std::string::npos;
    if (words[i] == "--" || (!is_option(words[i]) && !may_be_a_value))
      throw UserError(
          fmt::format("unexpected `{}`; after `--` come options of sbatch, such as --partition=gpu", words[i]));
  }
}

// Reads the forms of Slurm's that can be short: M, M:S, 0:M:S, 0-0:M and 0-0:M:S. Any other gives 0, as no limit does.
int seconds_in_limit(const std::string& limit) {
  static const Regex form(R"((?:0+-0+:|0+:(?=\d+:))?(\d{1,4})(?::(\d{1,4}))?)");
  std::smatch parts;
  if (!std::regex_match(limit, parts, form)) return 0;
  return 60 * std::stoi(parts[1]) + (parts[2].matched ? std::stoi(parts[2]) : 0);
}

void refuse_short_limit(std::vector<std::string> options) {
  for (std::string& option : options) {
    if (option.starts_with("-t")) option.replace(0, 2, option.size() == 2 ? "--time" : "--time=");
  }
  join_to_its_value(options, "--time");
  const std::string limit = value_in_force(options, "--time", "SBATCH_TIMELIMIT");
  const int seconds = seconds_in_limit(limit);
  if (seconds == 0 || seconds > warning_seconds) return;
  throw UserError(
      fmt::format("Slurm reads the time limit {} as {} s, and a task stops {} s before its limit; ask for "
                  "3 minutes or more, as in --time=00:10:00",
                  limit, seconds, warning_seconds));
}

std::string log_pattern(const std::filesystem::path& folder) {
  std::string pattern;
  for (const char c : folder.string()) {
    if (c == '\\')
      throw UserError(
          fmt::format("Slurm cannot write logs to {}, whose path has a backslash; move the run", folder.string()));
    pattern += c == '%' ? "%%" : std::string(1, c);
  }
  return pattern + "/%a.log";
}

}  // namespace

void require_open_option(const std::string& option, const Location& where) {
  if (option.starts_with(throttle_option)) return;
  for (const auto& [name, letter, reason] : reserved) {
    if (option.substr(0, option.find('=')) == name || (!letter.empty() && option.starts_with(letter)))
      where.fail(fmt::format("sbatch's {} cannot be set: {}", name, reason));
  }
}

std::vector<std::string> sbatch_options(const Manifest& manifest, const std::vector<std::string>& given, uint64_t tasks,
                                        const std::filesystem::path& log_folder, const slurm::Site& site) {
  refuse_stray_words(given);
  std::vector<std::string> users = manifest.sbatch_options;
  users.insert(users.end(), given.begin(), given.end());
  refuse_short_limit(users);

  std::vector<std::string> options{"--job-name=" + manifest.name, "--nodes=1", "--ntasks=1"};
  if (environment("SBATCH_NO_REQUEUE").empty() && !contains(users, "--no-requeue")) options.emplace_back("--requeue");
  const bool is_for_another_cluster =
      !environment("SBATCH_CLUSTERS").empty() || std::ranges::any_of(users, [](const std::string& word) {
        return word.starts_with("--clusters") || word.starts_with("-M");
      });
  const bool can_ask_for_gpu = site.schedules_gpus || is_for_another_cluster;
  const bool wants_gpu = manifest.device_kind == DeviceKind::cuda;
  if (wants_gpu && !can_ask_for_gpu && with_gpu_request(users, true) != with_gpu_request(users, false))
    notice("this cluster has no GRES named gpu, so none is asked for; choose its GPU nodes by partition or constraint");
  users = with_gpu_request(std::move(users), wants_gpu && can_ask_for_gpu);
  std::string throttle;
  for (const std::string& option : users) {
    require_open_option(option, {option});
    if (option.starts_with(throttle_option)) {
      throttle = option.substr(throttle_option.size() - 1);
    } else {
      options.push_back(option);
    }
  }
  // If the user's last option lacks its value, it takes the first of these, which can be spared.
  options.insert(options.end(), {"--parsable", fmt::format("--array=0-{}{}", tasks - 1, throttle),
                                 fmt::format("--signal=B:USR1@{}", warning_seconds), "--open-mode=append",
                                 "--output=" + log_pattern(log_folder)});
  return options;
}

}  // namespace warpsweep
