// The structs and tensor maps that a `call` may pass by value.
#pragma once

#include <optional>

#include "spec/yaml.hpp"

namespace warpsweep {

// The bytes that no field covers are 0.
struct StructDescription {
  struct Field {
    uint64_t offset = 0;
    Text value;                  // Written as a call's argument is.
    std::optional<Text> type{};  // Of a number. With none, that is an int or a float.
  };

  std::string name;
  Location where;
  uint64_t bytes = 0;
  std::vector<Field> fields{};
};

// The innermost side comes first.
struct TensorMapDescription {
  std::string name;
  Location where;
  Text start;  // A pointer, written as a call's argument is.
  std::optional<Text> type{}, swizzle{}, promotion{};
  std::vector<Text> sizes{}, strides{}, box{}, steps{};
  bool fills_with_nan = false;
};

// `node` is the value of `structs` or of `tensor_maps`, or null.
std::vector<StructDescription> read_structs(const YamlNode* node);
std::vector<TensorMapDescription> read_tensor_maps(const YamlNode* node);

}  // namespace warpsweep
