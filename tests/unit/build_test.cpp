// The cache of builds: it is never stale, never torn, and bounded.
#include <cstdlib>
#include <set>
#include <thread>

#include "binary/object_file.hpp"
#include "build/builder.hpp"
#include "build/source.hpp"
#include "build/unused_headers.hpp"
#include "support/program.hpp"

namespace warpsweep::test {
namespace {

namespace fs = std::filesystem;

class Building : public ::testing::Test {
 protected:
  void SetUp() override { set("WARPSWEEP_CACHE_DIR", scratch.path() / "cache"); }
  void TearDown() override {
    for (const std::string& name : variables_) unsetenv(name.c_str());
  }
  void set(const std::string& name, const std::string& value) {
    setenv(name.c_str(), value.c_str(), 1);
    variables_.push_back(name);
  }

  Recipe recipe_for(const std::vector<Text>& flags = {}, const std::vector<MacroValue>& macros = {}) {
    return {std::make_shared<Source>(gather_source(scratch.path(), {"k.cu"}, flags)), Target::cubin, "sm_90", macros};
  }
  // The source names its kernel through macros, so the name shows what the compiler read.
  static std::string kernel_in(const Recipe& recipe) {
    const Build build = Builder().get(recipe);
    return build.status == Status::ok ? ObjectFile(build.binary).kernels().at(0).name : build.message;
  }
  std::vector<fs::path> entries() {
    std::vector<fs::path> files;
    for (const auto& entry : fs::recursive_directory_iterator(scratch.path() / "cache")) {
      if (entry.is_regular_file()) files.push_back(entry);
    }
    return files;
  }
  static void store(uint64_t key, const std::string& binary) {
    BuildCache().store(key, {Status::ok, "", binary}, {}, {});
  }

  Scratch scratch;

 private:
  std::vector<std::string> variables_;
};

TEST_F(Building, AnEditedHeaderOfTheUsersOrTheSystemsIsBuiltAgain) {
  WARPSWEEP_NEED_NVCC();
  scratch.write("k.cu", "#include \"own.h\"\n#include <library.h>\nextern \"C\" __global__ void NAME(OWN)() {}");
  scratch.write("own.h", "#define OWN a");
  scratch.write("system/library.h", "#define PASTE(x) one_##x\n#define NAME(x) PASTE(x)");
  const std::vector<Text> flags{{"-isystem system"}};
  EXPECT_EQ(kernel_in(recipe_for(flags)), "one_a");
  EXPECT_TRUE(Builder().find(recipe_for(flags)));
  scratch.write("own.h", "#define OWN b");
  EXPECT_EQ(kernel_in(recipe_for(flags)), "one_b");
  scratch.write("system/library.h", "#define PASTE(x) two_##x\n#define NAME(x) PASTE(x)");
  EXPECT_EQ(kernel_in(recipe_for(flags)), "two_b");
}

TEST_F(Building, AnotherFlagMacroArchitectureOrToolkitHasAnotherKey) {
  WARPSWEEP_NEED_NVCC();
  scratch.write("k.cu", "#define NAME own\nextern \"C\" __global__ void NAME() {}");
  EXPECT_EQ(kernel_in(recipe_for({}, {{"NAME", "swept"}})), "swept");
  Recipe for_older_gpu = recipe_for();
  for_older_gpu.architecture = "sm_80";
  std::set<uint64_t> keys;
  for (const Recipe& recipe : {recipe_for(), recipe_for(), recipe_for({{"--use_fast_math"}}), for_older_gpu,
                               recipe_for({}, {{"NAME", "a"}}), recipe_for({}, {{"NAME", "b"}})})
    keys.insert(Builder().key_of(recipe));
  EXPECT_EQ(keys.size(), 5);

  set("NVCC_APPEND_FLAGS", "-maxrregcount=32");
  EXPECT_TRUE(keys.insert(Builder().key_of(recipe_for())).second);
  for (const std::string version : {"1", "2"}) {
    const fs::path nvcc =
        scratch.write("nvcc", "#!/bin/sh\n[ $1 = --version ] && echo " + version + " || exec nvcc \"$@\"");
    permissions(nvcc, fs::perms::owner_all);
    set("CUDACXX", nvcc);
    EXPECT_TRUE(keys.insert(Builder().key_of(recipe_for())).second);
  }
}

TEST_F(Building, SkippingUnusedHeadersChangesNoMachineCode) {
  WARPSWEEP_NEED_NVCC();
  const std::string start =
      "__global__ void k(float* x) { __shared__ float s[32]; s[threadIdx.x] = *x; __syncthreads(); ";
  for (const auto& [rest, skipped] : {std::pair{"*x = __shfl_down_sync(~0u, s[3], 1); }", 3},
                                      {"*x = min(expf(s[3]), abs(s[4])); }", 2},
                                      {"*x = std::abs(s[3]); }", 0},
                                      {"*x = s[3]; }\n#include <vector>", 0}}) {
    const std::string file = scratch.write("k.cu", start + rest);
    const Words flags = flags_to_skip_headers(recipe_for(), Compiler().toolkit_headers(recipe_for()));
    EXPECT_EQ(flags.size(), skipped) << rest;
    const auto machine_code = [&](Words words) {
      words.insert(words.begin(), {"nvcc", "-cubin", "-arch=sm_90", file, "-o", file + "bin"});
      EXPECT_EQ(run_program(words).err, "");
      return run_program({"readelf", "-x", ".text._Z1kPf", file + "bin"}).out;
    };
    if (skipped == 0) continue;
    EXPECT_THAT(machine_code(flags), AllOf(HasSubstr("0x00000080"), machine_code({})));
  }
}

TEST_F(Building, TheToolkitsHeadersAreFoundBehindAScriptThatRunsNvcc) {
  WARPSWEEP_NEED_NVCC();
  scratch.write("k.cu", "__global__ void k() {}");
  const fs::path script = scratch.write("nvcc", "#!/bin/sh\nexec nvcc \"$@\"");
  permissions(script, fs::perms::owner_all);
  set("CUDACXX", script);
  EXPECT_TRUE(exists(Compiler().toolkit_headers(recipe_for()) / "cuda_runtime.h"));
}

TEST_F(Building, AFailureIsSkippedOnlyAtALimitOrAStaticAssert) {
  WARPSWEEP_NEED_NVCC();
  scratch.write(
      "k.cu",
      "static_assert(N > 1, \"small\");\n__global__ void k(int* x) { __shared__ int s[N]; s[*x] = 1; *x = s[1]; }");
  std::vector<Recipe> recipes;
  for (const char* size : {"2", "1", "100000", "nothing"}) recipes.push_back(recipe_for({}, {{"N", size}}));
  std::vector<Status> statuses;
  for (const Build& build : BuildPool().build_all(recipes)) statuses.push_back(build.status);
  EXPECT_THAT(statuses, ElementsAre(Status::ok, Status::skipped, Status::skipped, Status::failed));
  EXPECT_TRUE(std::ranges::all_of(recipes, [](const Recipe& recipe) { return Builder().find(recipe).has_value(); }));
}

TEST_F(Building, AnEntryThatIsCutOrAlteredIsNotUsed) {
  store(1, "a whole binary");
  const std::string whole = read_file(entries().at(0));
  ASSERT_EQ(BuildCache().find(1).value_or(Build{}).binary, "a whole binary");
  for (size_t i = 0; i < whole.size(); ++i) {
    write_file(entries().at(0), whole.substr(0, i));
    EXPECT_FALSE(BuildCache().find(1)) << i;
    write_file(entries().at(0), whole.substr(0, i) + '~' + whole.substr(i + 1));
    EXPECT_FALSE(BuildCache().find(1)) << i;
  }
}

TEST_F(Building, WritersThatRaceAndAreKilledLeaveOnlyWholeEntries) {
  const std::string binary(1 << 20, 'x');
  store(1, binary);
  for (int round = 0; round < 10; ++round) {
    std::list<Child> writers;
    for (int i = 0; i < 4; ++i) {
      writers.emplace_back([&](Channel& /*parent*/) {
        for (;;) store(1, binary);
      });
    }
    for (int i = 0; i < 5; ++i) EXPECT_TRUE(BuildCache().find(1).value_or(Build{}).binary == binary);
  }
  EXPECT_TRUE(BuildCache().find(1).value_or(Build{}).binary == binary);
}

TEST_F(Building, TheCacheKeepsWithinItsSizeByDroppingWhatIsLongestUnused) {
  set("WARPSWEEP_CACHE_SIZE", "64Ki");
  for (uint64_t key = 0; key < 200; ++key) {
    store(key, std::string(1000, 'x'));
    EXPECT_TRUE(BuildCache().find(0));
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  uint64_t bytes = 0;
  for (const fs::path& file : entries()) bytes += file_size(file);
  EXPECT_LE(bytes, 64 << 10);
  EXPECT_TRUE(BuildCache().find(199));
  EXPECT_FALSE(BuildCache().find(1));
}

}  // namespace
}  // namespace warpsweep::test
