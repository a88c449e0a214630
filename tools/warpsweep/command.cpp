#include "command.hpp"

#include <fmt/format.h>

#include <boost/program_options.hpp>
#include <iostream>

#include "model/error.hpp"
#include "model/text.hpp"
#include "system/files.hpp"

namespace warpsweep::cli {
namespace {

namespace po = boost::program_options;

std::string long_name(const Option& option) { return option.name.substr(0, option.name.find(',')); }

po::options_description describe(const Command& command) {
  po::options_description described("Options", 110);
  for (const Option& option : command.options) {
    if (option.value.empty()) {
      described.add_options()(option.name.c_str(), option.help.c_str());
    } else {
      described.add_options()(option.name.c_str(), po::value<std::string>()->value_name(option.value),
                              option.help.c_str());
    }
  }
  described.add_options()("help,h", "show this");
  return described;
}

std::vector<po::option> parse_words(const Command& command, const po::options_description& described,
                                    const std::vector<std::string>& words) {
  try {
    constexpr int style = po::command_line_style::default_style & ~po::command_line_style::allow_guessing;
    return po::command_line_parser(words).options(described).style(style).run().options;
  } catch (const po::unknown_option& error) {
    std::vector<std::string> known{"--help"};
    for (const Option& option : command.options) known.push_back("--" + long_name(option));
    const std::string given = error.get_option_name().substr(0, error.get_option_name().find('='));
    throw UserError(fmt::format("`{}` has no option {}; {}", command.name, given, suggest(given, known)) +
                    (command.passed_on.empty() ? "" : " (" + command.passed_on + " go after `--`)"));
  } catch (const po::error& error) {
    throw UserError(error.what());
  }
}

}  // namespace

std::string Arguments::choice(const std::string& name, const std::vector<std::string>& choices) const {
  std::string given = lower(one(name, choices.front()));
  if (!contains(choices, given))
    throw UserError(fmt::format("--{} does not take `{}`; {}", name, one(name), suggest(given, choices)));
  return given;
}

std::optional<Arguments> parse_arguments(const Command& command, const std::vector<std::string>& words) {
  const po::options_description described = describe(command);
  const std::string usage = fmt::format("warpsweep {} {} [OPTIONS]{}", command.name, command.operands,
                                        command.passed_on.empty() ? "" : " [-- " + command.passed_on + "]");
  Arguments arguments;
  const auto own_end = command.passed_on.empty() ? words.end() : std::ranges::find(words, "--");
  if (own_end != words.end()) arguments.passed_on.assign(own_end + 1, words.end());
  for (const po::option& found : parse_words(command, described, {words.begin(), own_end})) {
    const std::string& name = found.string_key;
    const std::string value = found.value.empty() ? "" : found.value.front();
    if (name == "help") {
      std::cout << "Usage: " << usage << "\n\n" << command.summary << "\n\n" << described;
      return {};
    }
    if (name.empty()) {
      arguments.operands.push_back(value);
      continue;
    }
    const Option& option = *std::ranges::find(command.options, name, long_name);
    if (!option.value.empty() && (value.empty() || value.starts_with("--"))) {
      throw UserError(fmt::format("--{} needs a value: {}", name, option.value));
    }
    if (!option.repeats && arguments.has(name)) throw UserError(fmt::format("--{} is given twice; keep one", name));
    // A shell leaves the ~ of --out=~/run as it is.
    const bool is_path = option.value == "DIR" || option.value.starts_with("FILE");
    arguments.options[name].push_back(is_path ? path_from({}, value).string() : value);
  }
  if (arguments.operands.size() < command.fewest_operands)
    throw UserError(fmt::format("too few arguments; write {}", usage));
  if (arguments.operands.size() > command.most_operands) {
    throw UserError(fmt::format("unexpected `{}`; write {}", arguments.operands[command.most_operands], usage));
  }
  return arguments;
}

}  // namespace warpsweep::cli
