#include "system/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cctype>
#include <cerrno>

#include "model/text.hpp"
#include "system/files.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

// A file in memory never fills, as a pipe would while its reader waits on the other one.
class Capture {
 public:
  Capture() {
    if (file_.get() < 0) fail_to("capture", "a program's output");
  }
  [[nodiscard]] int number() const { return file_.get(); }
  [[nodiscard]] std::string text() const { return read_file("/proc/self/fd/" + std::to_string(number())); }

 private:
  Descriptor file_{memfd_create("output", MFD_CLOEXEC)};
};

std::string shell_word(const std::string& text) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains(std::string_view("/._-+=:,@%"), c);
  };
  if (!text.empty() && std::ranges::all_of(text, is_plain)) return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

}  // namespace

std::vector<char*> pointers_to(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  std::ranges::transform(words, pointers.begin(), [](std::string& word) { return word.data(); });
  return pointers;
}

ProgramResult run_program(std::vector<std::string> words, const std::vector<std::string>& hidden,
                          std::vector<std::string> added) {
  const std::vector<char*> arguments = pointers_to(words);
  std::vector<char*> variables;
  for (char** variable = environ; *variable != nullptr; ++variable) {
    const auto hides_it = [&](const std::string& start) { return std::string_view(*variable).starts_with(start); };
    if (std::ranges::none_of(hidden, hides_it)) variables.push_back(*variable);
  }
  for (std::string& variable : added) variables.push_back(variable.data());
  variables.push_back(nullptr);

  const Capture out;
  const Capture err;
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&files, out.number(), STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&files, err.number(), STDERR_FILENO);
  pid_t process = 0;
  const int error = posix_spawnp(&process, arguments.front(), &files, nullptr, arguments.data(), variables.data());
  posix_spawn_file_actions_destroy(&files);
  if (error == ENOENT) return {};
  errno = error;
  if (error != 0) fail_to("run", words.front());

  int status = 0;
  while (waitpid(process, &status, 0) < 0 && errno == EINTR) {
  }
  return {true, WIFEXITED(status) && WEXITSTATUS(status) == 0, out.text(), err.text()};
}

std::string find_program(const std::string& name) {
  for (const std::string& folder : split(contains(name, '/') ? "." : environment("PATH"), ":")) {
    const std::filesystem::path file = std::filesystem::absolute(std::filesystem::path(folder) / name);
    std::error_code ignored;
    if (access(file.c_str(), X_OK) == 0 && is_regular_file(file, ignored)) return file;
  }
  return "";
}

std::string shell_line(const std::vector<std::string>& words) { return join(transformed(words, shell_word), " "); }

}  // namespace warpsweep
