#include "support/fixtures.hpp"

#include <fstream>
#include <sstream>
#include <thread>

#include "model/text.hpp"
#include "store/records.hpp"

namespace warpsweep::test {

std::filesystem::path Scratch::write(const std::string& name, const std::string& text) {
  std::filesystem::path file = path() / name;
  create_directories(file.parent_path());
  std::ofstream(file, std::ios::binary) << text;
  return file;
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const std::exception& error) {
    return error.what();
  }
  return "no error";
}

bool soon(const std::function<bool()>& holds) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  while (!holds()) {
    if (std::chrono::steady_clock::now() > deadline) return false;
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  return true;
}

std::vector<std::string> lines_of(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

Record timed_record(const std::string& variant, double time, double spread) {
  Record record;
  record.which = {
      0, std::make_shared<Problem>(Problem{"transpose", {{"rows", int64_t{64}}}}), variant, {}, Launch{"auto", "32x8"}};
  record.which.id = hash_of(canonical_text(record.which));
  record.task = "transpose";
  record.method = "cache=cold seed=1";
  record.outcome.verified = true;
  record.outcome.metrics = {{"time", time}, {"time_low", time - spread}, {"time_high", time + spread}};
  record.device = {.name = "Test GPU"};
  return record;
}

void store_run(const std::filesystem::path& folder, std::vector<Record> records, const Manifest& manifest) {
  std::deque<Case> cases;
  for (Record& record : records) {
    record.which.id = hash_of(canonical_text(record.which));
    cases.push_back(record.which);
  }
  RecordWriter writer(Run::create(folder, manifest, cases));
  for (const Record& record : records) writer.append(record);
}

}  // namespace warpsweep::test
