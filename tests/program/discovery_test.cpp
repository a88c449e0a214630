// Where plugins are found, and what becomes of a file that is none.
#include "support/program.hpp"

namespace warpsweep::test {
namespace {

class Discovery : public ProgramTest {
 protected:
  static std::string bare() { return read_file(test_plugin("odd-plugins/bare.so")); }

  Result list_bare(const std::string& mode) {
    variables["BARE_MODE"] = mode;
    return warpsweep({"list", "--plugins", test_plugin("odd-plugins/bare.so")});
  }

  // Beside a good plugin, which must still run.
  void expect_unusable(const std::string& bytes, const std::string& cause) {
    scratch.write("folder/bad.so", bytes);
    scratch.write("folder/good.emu.so", read_file(test_plugin("test-plugins/twin_a.emu.so")));
    scratch.write("twin.yaml", "benchmark: twin_a\nplugins: folder");
    const Result result = warpsweep({"explain", "twin.yaml"});
    EXPECT_THAT(lines_of(result.err), ElementsAre(AllOf(HasSubstr("folder/bad.so: "), HasSubstr(cause),
                                                        Not(HasSubstr("Bad file descriptor")))));
    EXPECT_EQ(result.status, 0);
  }
};

TEST_F(Discovery, APluginFromAnEarlierOrLaterSdkLoads) {
  const Result result = list_bare("");
  EXPECT_THAT(result.out, HasSubstr("bare\n    parameters: size\n    variants: only\n"));
}

TEST_F(Discovery, AnUnusablePluginGetsOneMessageAndTheOthersStillWork) {
  for (const auto& [mode, cause] :
       {std::pair{"crashes", "loading it crashed (Aborted)"},
        {"exits", "loading it exited with status 0"},
        {"needs_more", "requires `time_travel`"},
        {"first_release", "built with release 0.1 does, so its results cannot be fully checked; rebuild"},
        {"unknown_flag", "has an unknown flag"},
        {"reserved_name", "`device` cannot name"}}) {
    variables["BARE_MODE"] = mode;
    expect_unusable(bare(), cause);
  }
}

TEST_F(Discovery, ADamagedOrForeignFileGetsOneMessageWithTheCause) {
  const std::string whole = bare();
  expect_unusable("", "it is empty");
  expect_unusable(std::string(100, 't'), "it is not a Linux shared library");
  for (const size_t size : {size_t{10}, size_t{2000}, whole.size() / 2, whole.size() - 1})
    expect_unusable(whole.substr(0, size), "it is cut short");
  constexpr size_t machine_at = 18;
  expect_unusable(std::string(whole).replace(machine_at, 1, "\xf3"), "another kind of processor");
  expect_unusable(std::string(whole).replace(whole.find("libc.so.6"), 4, "libq"),
                  "libq.so.6: cannot open shared object file: No such file or directory");
  expect_unusable(read_file(test_plugin("odd-plugins/foreign.so")), "it does not export warpsweep_plugin_v1");
  variables["FOREIGN_THROWS"] = "no licence server";
  expect_unusable(read_file(test_plugin("odd-plugins/foreign.so")), "loading it threw: no licence server");
  variables.clear();
  expect_unusable(read_file(test_plugin("odd-plugins/later_abi.so")),
                  "version 2 of the plugin ABI, and this warpsweep has version 1");
}

TEST_F(Discovery, APluginForTheEmulatorThatHoldsNoPtxIsToldToBeRebuilt) {
  scratch.write("bare.emu.so", bare());
  expect_refusal({"list", "--plugins", "bare.emu.so"}, "it holds no PTX, which is all that the emulator runs; rebuild");
}

TEST_F(Discovery, NoPluginStandsInForAnUnusableOneThatWasNamed) {
  scratch.write("transpose.so", bare().substr(0, 2000));
  scratch.write("mine.yaml", "benchmark: transpose\nplugins: transpose.so");
  expect_refusal({"check", "mine.yaml"}, "transpose.so: it is cut short");
}

TEST_F(Discovery, TheFirstPlaceToOfferABenchmarkWinsWithANotice) {
  const Result result = list_bare("is_transpose");
  EXPECT_THAT(result.err, HasSubstr("bare.so replaces the one in"));
  EXPECT_THAT(result.out, Not(HasSubstr("swizzled")));
}

TEST_F(Discovery, OneNameTwiceInOnePlaceIsAnErrorThatNamesBothFiles) {
  const std::string bytes = read_file(test_plugin("odd-plugins/bare.so"));
  scratch.write("two/a.so", bytes);
  scratch.write("two/b.so", bytes);
  const Result result = warpsweep({"list", "--plugins", "two"});
  EXPECT_EQ(result.status, 2);
  EXPECT_THAT(result.err, AllOf(HasSubstr("two/a.so"), HasSubstr("two/b.so")));
}

TEST_F(Discovery, ThePluginPathIsSearchedButNeverTheCurrentDirectory) {
  scratch.write("here.so", read_file(test_plugin("odd-plugins/bare.so")));
  variables["WARPSWEEP_PLUGIN_PATH"] = ":" + test_plugin("test-plugins") + ":";
  EXPECT_THAT(warpsweep({"list"}).out, AllOf(HasSubstr("saxpy"), Not(HasSubstr("bare"))));
}

}  // namespace
}  // namespace warpsweep::test
