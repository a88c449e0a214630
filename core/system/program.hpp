// Running another program, with arguments and no shell.
#pragma once

#include <string>
#include <vector>

namespace warpsweep {

struct ProgramResult {
  bool found = false;  // On the PATH.
  bool succeeded = false;
  std::string out, err;
};

// Waits for it. It does not see the environment variables whose names start with one of `hidden`, and does see the
// `added` ones: "NAME=value".
ProgramResult run_program(std::vector<std::string> words, const std::vector<std::string>& hidden = {},
                          std::vector<std::string> added = {});

// The words as `exec` takes them, with a null at the end. The result points into `words`.
std::vector<char*> pointers_to(std::vector<std::string>& words);

// The absolute path of a program on the PATH, or of a name with a slash. Empty if there is none.
std::string find_program(const std::string& name);

// The words as a line that a shell would split into the same words.
std::string shell_line(const std::vector<std::string>& words);

}  // namespace warpsweep
