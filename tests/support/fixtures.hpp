// What tests of every kind share.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <functional>
#include <string>
#include <vector>

#include "model/manifest.hpp"
#include "model/record.hpp"
#include "system/files.hpp"

namespace warpsweep::test {

using ::testing::AllOf;
using ::testing::Contains;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;
using ::testing::StartsWith;

struct Scratch : TemporaryFolder {
  // Makes any folders that it needs.
  std::filesystem::path write(const std::string& name, const std::string& text);
};

// The message of the exception that `action` throws, or "no error".
std::string error_of(const std::function<void()>& action);
// Waits up to a minute for it.
bool soon(const std::function<bool()>& holds);
std::vector<std::string> lines_of(const std::string& text);

// An `ok` record of transpose at rows=64, whose interval is `spread` either side of `time`.
Record timed_record(const std::string& variant, double time, double spread = 0);
// Makes a finished run of these records.
void store_run(const std::filesystem::path& folder, std::vector<Record> records, const Manifest& manifest = {});

}  // namespace warpsweep::test
