// The subcommands of `warpsweep`: how each declares its operands and options, and how a command line is parsed.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

namespace warpsweep::cli {

constexpr int exit_well = 0;
constexpr int exit_bad_result = 1;
constexpr int exit_bad_input = 2;

struct Option {
  std::string name;   // "out", or "output,o" with a short form.
  std::string value;  // What the help calls the option's value. Empty for a switch.
  std::string help;
  bool repeats = false;
};

struct Arguments {
  std::vector<std::string> operands;
  std::map<std::string, std::vector<std::string>> options;
  std::vector<std::string> passed_on;  // The words after `--`, for a command that takes them.

  [[nodiscard]] bool has(const std::string& name) const { return options.contains(name); }
  [[nodiscard]] std::vector<std::string> all(const std::string& name) const {
    return has(name) ? options.at(name) : std::vector<std::string>{};
  }
  [[nodiscard]] std::string one(const std::string& name, const std::string& otherwise = "") const {
    return has(name) ? options.at(name).front() : otherwise;
  }
  // The option's value, which must be one of `choices`. The first is the default.
  [[nodiscard]] std::string choice(const std::string& name, const std::vector<std::string>& choices) const;
};

struct Command {
  std::string name;
  std::string operands;  // As the help shows them.
  size_t fewest_operands = 0, most_operands = 0;
  std::string summary;
  std::vector<Option> options;
  int (*run)(const Arguments&) = nullptr;
  std::string passed_on{};  // What the help calls the words after `--`. Empty if the command takes none.
};

// Parses strictly: no abbreviations, no stray words, and no option taken for a value. Empty after printing the help.
std::optional<Arguments> parse_arguments(const Command& command, const std::vector<std::string>& words);

Command new_command();
Command capture_command();
Command list_command();
Command check_command();
Command run_command();
Command explain_command();
Command replay_command();
Command submit_command();
Command task_command();
Command status_command();
Command report_command();
Command best_command();
Command compare_command();

}  // namespace warpsweep::cli
