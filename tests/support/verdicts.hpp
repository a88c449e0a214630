// Runs a small described benchmark on each device, and reads what became of each case.
#pragma once

#include "support/program.hpp"

namespace warpsweep::test {

class VerdictTest : public DeviceTest {
 protected:
  void SetUp() override {
    DeviceTest::SetUp();
    WARPSWEEP_NEED_NVCC();
  }

  // `benchmark` has the keys after `source`, each indented by two spaces, and then any top-level keys.
  std::string spec_for(const std::string& benchmark) { return spec("benchmark:\n  source: k.cu" + benchmark + "\n"); }

  // The statuses, as in "right ok". `printed` gets the table, and `message_of` then knows each variant.
  Words verdicts(const std::string& benchmark, Words more = {}, const std::string& folder = "run") {
    remove_all(scratch.path() / folder);
    more.insert(more.begin(), {"run", spec_for(benchmark), "--out", folder, "--device", GetParam(), "--set",
                               "measure.precision=50%"});
    const Result result = warpsweep(more);
    EXPECT_NE(result.status, 2) << result.err;
    printed = result.out;
    Words all;
    for (const Record& record : records(folder)) {
      all.push_back(record.which.variant + " " + std::string(to_text(record.outcome.status)));
      outcomes_[record.which.variant] = record.outcome;
    }
    return all;
  }

  // Both are of the variant's last case.
  [[nodiscard]] const Outcome& outcome_of(const std::string& variant) const { return outcomes_.at(variant); }
  [[nodiscard]] const std::string& message_of(const std::string& variant) const { return outcome_of(variant).message; }
  [[nodiscard]] static bool is_timed() { return GetParam() != "emulator"; }

  std::string printed;

 private:
  std::map<std::string, Outcome> outcomes_;
};

}  // namespace warpsweep::test
