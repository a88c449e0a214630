// How a capture reads kernels' names, and the types of numbers that no signature gives.
#include <cmath>
#include <random>

#include "capture/guessing.hpp"
#include "capture/kernel_names.hpp"
#include "support/fixtures.hpp"

namespace warpsweep::test {
namespace {

using capture::NameMatch;

TEST(KernelNames, AKernelIsFoundAsPeopleWriteItsName) {
  const std::string symbol = "_ZN2ns5scaleIfLj256EEEvPT_";  // void ns::scale<float, 256u>(float*)
  for (const char* name : {"scale", "ns::scale", "scale<float>", "scale<float,256>", " scale <float, 256u>",
                           "void ns::scale<float, 256u>(float*)"})
    EXPECT_EQ(capture::match_of(name, symbol), NameMatch::by_name) << name;
  for (const char* name : {"scal", "scale_rows", "other::scale", "scale<double>", "scale<float, 25>", ""})
    EXPECT_EQ(capture::match_of(name, symbol), NameMatch::none) << name;
  EXPECT_EQ(capture::match_of("float scale", symbol), NameMatch::by_words);
  EXPECT_EQ(capture::match_of(symbol, symbol), NameMatch::exact);
  EXPECT_EQ(capture::match_of(capture::tally_kernels({{symbol}}).front().id, symbol), NameMatch::exact);
}

TEST(KernelNames, KernelsAndTheirShapesAreAddedUpAndOrderedByTime) {
  const std::vector<capture::KernelTally> kernels = capture::tally_kernels({{"_Z1aPf", {1}, {32}, 2, 0, 10, 1},
                                                                            {"b", {1}, {32}, 1, 0, 35, 1},
                                                                            {"_Z1aPf", {4}, {32}, 1, 3, 25, 3},
                                                                            {"_Z1aPf", {1}, {32}, 1, 0, 5, 1}});
  ASSERT_EQ(kernels.size(), 2);
  const capture::KernelTally& first = kernels.front();
  EXPECT_EQ(first.name, "a");
  EXPECT_EQ(std::tuple(first.all.launches, first.all.launches_in_graphs, first.all.nanoseconds),
            std::tuple(4U, 3U, 40U));
  EXPECT_EQ(std::tuple(first.shapes.front().grid, first.shapes.front().first_launch), std::tuple(Dim3{4}, 3U));
}

// The guess for `count` numbers of the type.
std::string guess_for(const std::string& name, const std::function<double(double normal, int index)>& make,
                      int count = 4096) {
  const ElementType& type = *find_element_type(name);
  std::mt19937 random(1);
  std::normal_distribution normal;
  std::string bytes(static_cast<size_t>(count) * type.bytes, '\0');
  for (int i = 0; i < count; ++i)
    store_number(type, make(normal(random), i), &bytes[static_cast<size_t>(i) * type.bytes]);
  return std::string(capture::guess_type(bytes, bytes.size(), "kernel").name);
}

TEST(TypeGuesses, RealsAreToldApartByTheirBits) {
  for (const std::string type : {"f64", "f32", "bf16", "f16"}) {
    EXPECT_EQ(guess_for(type, [](double x, int /*i*/) { return x; }), type);
    EXPECT_EQ(guess_for(type, [](double x, int /*i*/) { return 0.02 * x; }), type);
    EXPECT_EQ(guess_for(type, [](double x, int /*i*/) { return std::max(x, 0.0); }), type);
    EXPECT_EQ(guess_for(type, [](double x, int i) { return i % 3 == 0 ? -HUGE_VAL : x; }), type);
  }
  for (const std::string type : {"f64", "f32"}) {
    EXPECT_EQ(guess_for(type, [](double /*x*/, int i) { return i; }), type);
    EXPECT_EQ(guess_for(type, [](double /*x*/, int /*i*/) { return 0.1; }), type);
    EXPECT_EQ(guess_for(
                  type, [](double /*x*/, int /*i*/) { return 1234.567; }, 1),
              type);
  }
}

// A real would get a tolerance, and might be jittered.
TEST(TypeGuesses, IntegersAreNeverTakenForReals) {
  for (const std::string type : {"i32", "i64"}) {
    EXPECT_EQ(guess_for(type, [](double /*x*/, int i) { return i * 7919; }), "i32");
    EXPECT_EQ(guess_for(type, [](double x, int /*i*/) { return std::round(100 * x); }), "i32");
    EXPECT_EQ(guess_for(type, [](double /*x*/, int i) { return unsigned(i) * 2654435761U % 2147483647; }), "i32");
    EXPECT_EQ(guess_for(type, [](double /*x*/, int i) { return i % 4 == 0 ? i : 1e9; }), "i32");
  }
  EXPECT_EQ(guess_for("u8", [](double x, int /*i*/) { return std::round(60 + 3 * x); }), "i32");
  EXPECT_EQ(guess_for("i8", [](double x, int /*i*/) { return std::round(20 * x); }), "i32");
  EXPECT_EQ(guess_for(
                "u8", [](double x, int /*i*/) { return x > 0; }, 4095),
            "u8");
}

}  // namespace
}  // namespace warpsweep::test
