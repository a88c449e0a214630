#pragma once

#include <stdexcept>
#include <string>

namespace warpsweep {

// Bad input or set-up. The program prints it and exits with status 2.
class UserError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// One that starts with file:line:column, as editors expect.
class LocatedError : public UserError {
 public:
  using UserError::UserError;
};

// Where some text of the user's came from. Lines and columns count from 1; the command line has neither.
struct Location {
  std::string file;
  int line = 0;
  int column = 0;

  [[noreturn]] void fail(const std::string& problem) const {
    if (line == 0) throw UserError(file + ": " + problem);
    throw LocatedError(file + ":" + std::to_string(line) + ":" + std::to_string(column) + ": " + problem);
  }
};

}  // namespace warpsweep
