// Finds the command that the first word names, runs it, and turns its errors into an exit status.
#include <fmt/format.h>

#include <filesystem>
#include <iostream>

#include "command.hpp"
#include "entries.hpp"
#include "model/error.hpp"
#include "model/text.hpp"
#include "system/files.hpp"
#include "system/host.hpp"
#include "system/signals.hpp"

namespace warpsweep::cli {
namespace {

void print_usage(std::ostream& out, const std::vector<Command>& commands) {
  out << "warpsweep: which kernel and launch shape is fastest, and why?\n\nUsage: warpsweep COMMAND [OPTIONS]\n\n";
  for (const Command& command : commands)
    out << fmt::format("  {:<31}{}\n", command.name + " " + command.operands, command.summary);
  out << "\n`warpsweep COMMAND --help` gives a command's options, and `warpsweep --version` the version.\n";
}

int dispatch(std::vector<std::string> words) {
  const std::vector commands{list_command(),   check_command(),   run_command(),    explain_command(),
                             replay_command(), submit_command(),  status_command(), report_command(),
                             best_command(),   compare_command(), new_command(),    capture_command(),
                             task_command()};
  if (words.empty()) {
    print_usage(std::cerr, commands);
    return exit_bad_input;
  }
  if (words.size() == 2 && words.front() == "help") words = {words.back(), "--help"};
  const std::string& name = words.front();
  if (name == "--help" || name == "-h" || name == "help") {
    print_usage(std::cout, commands);
    return exit_well;
  }
  if (name == "--version") {
    std::cout << "warpsweep " WARPSWEEP_VERSION "\n";
    return exit_well;
  }
  const Command* command = find_named(commands, name);
  if (command == nullptr)
    throw UserError(fmt::format("unknown command `{}`; {}", name, suggest(name, names_of(commands))));
  const std::optional<Arguments> arguments = parse_arguments(*command, {words.begin() + 1, words.end()});
  return arguments ? command->run(*arguments) : exit_well;
}

}  // namespace
}  // namespace warpsweep::cli

int warpsweep_main_v1(int argc, char** argv) {
  using namespace warpsweep;
  reserve_standard_streams();
  try {
    const int status = cli::dispatch({argv + 1, argv + argc});
    if (!std::cout.flush()) fail_to("write", "the output");
    return status;
  } catch (const Interrupted& interrupted) {
    return 128 + interrupted.signal;
  } catch (const LocatedError& error) {
    std::cerr << error.what() << '\n';
  } catch (const std::filesystem::filesystem_error& error) {
    notice(fmt::format("cannot use {}: {}", error.path1().string(), error.code().message()));
  } catch (const std::bad_alloc&) {
    notice("there is not enough memory; split the sweep into smaller ones");
  } catch (const std::exception& error) {
    notice(error.what());
  }
  return cli::exit_bad_input;
}
