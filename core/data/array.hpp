// Arrays of numbers in .npy and .safetensors files.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "model/element_type.hpp"

namespace warpsweep {

struct Array {
  const ElementType* type = nullptr;
  std::vector<uint64_t> shape;          // Empty for a scalar.
  std::string_view bytes;               // In C order. They need not be aligned.
  std::shared_ptr<const void> owner{};  // Keeps the bytes, which are usually a file's own pages.

  [[nodiscard]] uint64_t count() const { return bytes.size() / type->bytes; }
};

// `name` is a path from `folder`: "x.npy", "weights.safetensors#layer.0", or a .safetensors file of one tensor.
// Throws a UserError that names the file and the cause.
Array load_array(const std::filesystem::path& folder, const std::string& name);
// The same from a file's bytes, which must outlive the result. `tensor` may be empty.
Array read_array(std::string_view bytes, const std::string& tensor);

// Of its type, its shape and its numbers, whatever file they came from.
std::string hash_of_array(const Array& array);

// The extension of a file that can hold so many numbers of the type, and what comes before the numbers there.
std::pair<std::string, std::string> start_of_file(const ElementType& type, uint64_t count);

// What comes before its bytes in a .safetensors file that holds it alone.
std::string safetensors_header(const Array& array);

}  // namespace warpsweep
