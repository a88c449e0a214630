// Hopper's features on the emulator: clusters, tensor copies, wgmma, and textures. A GPU runs the right kernels too.
#include <fmt/format.h>

#include "model/text.hpp"
#include "support/verdicts.hpp"

namespace warpsweep::test {
namespace {

using ::testing::Each;
using ::testing::EndsWith;
using ::testing::SizeIs;

class Hopper : public VerdictTest {
 protected:
  static std::string hopper_file(const std::string& name) {
    return installed("share/warpsweep/tests/data/hopper/" + name);
  }
};
WARPSWEEP_ON_EVERY_DEVICE(Hopper);
using EmulatedHopper = Hopper;
WARPSWEEP_ON_THE_EMULATOR(EmulatedHopper);

TEST_P(Hopper, EachFormOfATensorCopyAProductAndATextureGivesWhatAnH100Gave) {
  const Result result = warpsweep({"run", hopper_file("recorded.yaml"), "--device", GetParam(), "--out", "run"});
  Words digests = lines_of(result.err);
  std::erase_if(digests, [](const std::string& line) { return !line.starts_with("digest "); });
  const Words recorded = lines_of(read_file(hopper_file("h100.txt")));
  ASSERT_EQ(digests.size(), recorded.size()) << result.err;
  for (size_t i = 0; i < digests.size(); ++i) EXPECT_EQ(digests[i], recorded[i]);
}

TEST_P(Hopper, ARightKernelForEachFeaturePassesItsAudit) {
  const Result result = warpsweep({"run", hopper_file("features.yaml"), "--device", GetParam(), "--out", "run", "--set",
                                   "lack=none", "--set", "measure.audit=all"});
  EXPECT_THAT(statuses(), AllOf(SizeIs(6), Each(EndsWith(" ok")))) << result.out;
  for (const Record& record : records()) EXPECT_THAT(record.outcome.notes, SizeIs(0));
}

TEST_P(EmulatedHopper, ATwinThatLacksAWaitOrAFenceIsWrongAtItsLine) {
  warpsweep({"run", hopper_file("features.yaml"), "--device", GetParam(), "--out", "run"});
  const Words source = lines_of(read_file(hopper_file("features.cu")));
  const std::map<std::string, std::string> unmarked{
      {"loaded first_sync", "an mbarrier is used before it is initialised"},
      {"loaded constant", "declare its parameter const __grid_constant__"}};
  EXPECT_THAT(records(), SizeIs(18));
  for (const Record& record : records()) {
    const std::string lack = to_text(record.which.knobs.front().value), name = record.which.variant + " " + lack;
    if (lack == "none") continue;
    const auto kernel = std::ranges::find_if(source, [&](const std::string& line) {
      return line.find(" " + record.which.variant + "(") != std::string::npos;
    });
    const auto marked = std::find_if(kernel, source.end(), [&](const std::string& line) {
      return line.find(" " + lack, line.find("// lacking")) != std::string::npos;
    });
    EXPECT_EQ(record.outcome.status, Status::wrong) << name;
    EXPECT_THAT(record.outcome.message,
                HasSubstr(unmarked.contains(name) ? unmarked.at(name)
                                                  : fmt::format("features.cu:{}", marked - source.begin() + 1)))
        << name;
  }
}

TEST_P(EmulatedHopper, TheExampleAgreesWithALoopAlsoAtRaggedEdges) {
  warpsweep({"run", installed("share/warpsweep/examples/hopper/emulated.yaml"), "--device", GetParam(), "--out", "run",
             "--set", "n=[256, 328]", "--set", "k=328"});
  EXPECT_THAT(statuses(), ElementsAre("wgmma ok", "wgmma ok"));
}

TEST_P(EmulatedHopper, AWaitForBytesThatNeverComeSaysHowManyAreMissing) {
  scratch.write("k.cu", "#include \"" + installed("share/warpsweep/examples/hopper/hopper.cuh").string() + R"("
__global__ void starved(int* y) {
  __shared__ Mbarrier full;
  full.start(1), full.arrive_and_expect(4096), full.wait(0);
  *y = 1;
})");
  EXPECT_THAT(verdicts(R"yaml(
  buffers: {y: {output: i32, size: 1, expect: 1}}
  variants: {starved: {call: "starved(y)", grid: 1, block: 1}})yaml"),
              ElementsAre("starved wrong"));
  EXPECT_THAT(message_of("starved"), HasSubstr("4096 bytes too few"));
}

}  // namespace
}  // namespace warpsweep::test
