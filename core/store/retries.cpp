#include "store/retries.hpp"

#include <fmt/format.h>

namespace warpsweep {
namespace {

std::filesystem::path retry_folder(const Run& run, const std::string& number) {
  return run.folder() / "retries" / number;
}

constexpr const char* list_file = "tickets.txt";

}  // namespace

uint64_t store_retry(const Run& run, const PendingCases& pending) {
  uint64_t number = 1;
  create_directory(run.folder() / "retries");
  while (!create_directory(retry_folder(run, std::to_string(number)))) ++number;  // Shards may start together.
  write_new_file(retry_folder(run, std::to_string(number)) / list_file, pending_text({pending}));
  return number;
}

PendingCases stored_retry(const Run& run, const std::string& number) {
  const std::filesystem::path file = retry_folder(run, number) / list_file;
  if (number.find_first_not_of("0123456789") != std::string::npos || !exists(file)) {
    throw UserError(fmt::format("{} has no retry `{}` to resume; an interrupted --retry prints its number",
                                run.folder().string(), number));
  }
  return read_pending(file, 0);
}

}  // namespace warpsweep
