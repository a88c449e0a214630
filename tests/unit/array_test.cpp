// Files that NumPy and PyTorch wrote, whole and damaged.
#include "data/array.hpp"

#include <boost/algorithm/string/replace.hpp>
#include <sstream>

#include "support/fixtures.hpp"
#include "system/host.hpp"

namespace warpsweep::test {
namespace {

std::filesystem::path arrays_folder() { return program_folder().parent_path() / "share/warpsweep/tests/data/arrays"; }

std::vector<double> numbers_in(const Array& array) {
  std::vector<double> numbers;
  for (size_t at = 0; at < array.bytes.size(); at += array.type->bytes)
    numbers.push_back(static_cast<double>(number_value(*array.type, &array.bytes[at])));
  return numbers;
}

std::string refusal_of_bytes(const std::string& bytes, const std::string& tensor = "") {
  return error_of([&] { read_array(bytes, tensor); });
}

TEST(Arrays, EachTypeIsReadWithItsShapeAndNumbers) {
  for (const auto& [name, type] : std::map<std::string, std::string>{{"f32.npy", "f32"},
                                                                     {"f16.npy", "f16"},
                                                                     {"bf16.npy", "bf16"},
                                                                     {"i64.npy", "i64"},
                                                                     {"types.safetensors#f32", "f32"},
                                                                     {"types.safetensors#f16", "f16"},
                                                                     {"types.safetensors#layer.0", "bf16"},
                                                                     {"types.safetensors#e4m3", "e4m3"},
                                                                     {"types.safetensors#i32", "i32"}}) {
    const Array array = load_array(arrays_folder(), name);
    EXPECT_EQ(array.type->name, type) << name;
    EXPECT_THAT(array.shape, ElementsAre(2, 3)) << name;
    EXPECT_THAT(numbers_in(array), ElementsAre(0, 1, 2, 3, 4, 5)) << name;
  }
  EXPECT_THAT(numbers_in(load_array(arrays_folder(), "bool.npy")), ElementsAre(0, 1, 1, 1, 1, 1));
}

TEST(Arrays, AScalarIsOneNumberWithNoShape) {
  for (const char* name : {"scalar.npy", "types.safetensors#scalar"}) {
    EXPECT_THAT(load_array(arrays_folder(), name).shape, IsEmpty());
    EXPECT_THAT(numbers_in(load_array(arrays_folder(), name)), ElementsAre(2.5));
  }
}

TEST(Arrays, TheHashIsOfTheNumbersAndNotTheFile) {
  const auto hash = [](const char* name) { return hash_of_array(load_array(arrays_folder(), name)); };
  EXPECT_EQ(hash("f32.npy"), hash("types.safetensors#f32"));
  EXPECT_NE(hash("f32.npy"), hash("f16.npy"));
}

TEST(Arrays, WhatCannotBeReadIsRefusedByName) {
  for (const auto& [name, cause] : std::map<std::string, std::string>{{"fortran.npy", "Fortran order"},
                                                                      {"big_endian.npy", "big-endian"},
                                                                      {"complex.npy", "complex numbers"},
                                                                      {"archive.npz", "a zip archive"},
                                                                      {"README.md", "neither a .npy nor"},
                                                                      {"types.safetensors", "needs a `#`"},
                                                                      {"types.safetensors#layer0", "`layer.0`?"}})
    EXPECT_THAT(error_of([&file = name] { load_array(arrays_folder(), file); }), HasSubstr(cause));
}

TEST(Arrays, AFileThatIsCutAnywhereIsRefused) {
  const std::string npy = read_file(arrays_folder() / "f32.npy");
  const Array array = load_array(arrays_folder(), "f32.npy");
  for (const std::string& whole : {npy, safetensors_header(array) + std::string(array.bytes)}) {
    EXPECT_EQ(refusal_of_bytes(whole), "no error");
    for (size_t size = 1; size < whole.size(); ++size)
      EXPECT_THAT(refusal_of_bytes(whole.substr(0, size)), HasSubstr("cut short")) << size;
  }
}

TEST(Arrays, AHeaderThatLiesIsRefused) {
  const auto altered = [](const char* file, const std::string& from, const std::string& to) {
    return boost::replace_all_copy(read_file(arrays_folder() / file), from, to);
  };
  EXPECT_THAT(refusal_of_bytes(altered("f32.npy", "(2, 3)", "(2, 2)")), HasSubstr("need 16 bytes, and it has 24"));
  EXPECT_THAT(refusal_of_bytes(altered("f32.npy", "(2, 3), }" + std::string(18, ' '), "(9999999999, 9999999999), }")),
              HasSubstr("impossibly large"));
  EXPECT_THAT(refusal_of_bytes(altered("types.safetensors", "[2,3]", "[9,3]"), "f32"),
              HasSubstr("need 108 bytes, and it gives them 24"));
  EXPECT_THAT(refusal_of_bytes(altered("types.safetensors", "\"shape\"", "\"shope\""), "f32"), HasSubstr("damaged"));
}

}  // namespace
}  // namespace warpsweep::test
