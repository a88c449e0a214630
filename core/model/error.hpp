#pragma once

#include <stdexcept>
#include <string>

namespace warpsweep {

// Bad input or set-up. The program prints it and exits with status 2.
class UserError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
  // Its message is "SUBJECT: CAUSE".
  UserError(const std::string& subject, const std::string& cause)
      : std::runtime_error(subject + ": " + cause), cause_start_(subject.size() + 2) {}

  // The message without its subject.
  [[nodiscard]] std::string cause() const { return what() + cause_start_; }

 private:
  size_t cause_start_ = 0;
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
    if (line == 0) throw UserError(file, problem);
    throw LocatedError(file + ":" + std::to_string(line) + ":" + std::to_string(column), problem);
  }
};

}  // namespace warpsweep
