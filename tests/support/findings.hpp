#pragma once

#include "support/program.hpp"

namespace warpsweep::test {

class FindingTest : public DeviceTest {
 protected:
  // The message must give the cause, and each line of the plugin's source that is marked with the variant's name.
  void expect_finding(const std::string& plugin, const std::string& variant, const std::string& cause, Status status) {
    remove_all(scratch.path() / "run");
    EXPECT_EQ(run("benchmark: " + plugin + "\nsweep: {variant: " + variant + "}").status, 1);
    const Outcome outcome = records().at(0).outcome;
    EXPECT_EQ(outcome.status, status) << variant;
    const std::string file = plugin + ".cu";
    EXPECT_THAT(outcome.message, AllOf(StartsWith(file + ":"), HasSubstr(cause)));
    const std::vector<std::string> source = lines_of(read_file(installed("share/warpsweep/tests/plugins/" + file)));
    size_t marked = 0;
    for (size_t i = 0; i < source.size(); ++i) {
      if (!source[i].ends_with("// " + variant)) continue;
      EXPECT_THAT(outcome.message + ":", HasSubstr(file + ":" + std::to_string(i + 1) + ":"));
      ++marked;
    }
    EXPECT_GT(marked, 0U) << variant;
  }
};

}  // namespace warpsweep::test
