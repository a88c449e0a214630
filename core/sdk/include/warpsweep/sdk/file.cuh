// Data files, as NumPy and PyTorch save them.
#pragma once

#include <string>
#include <vector>

#include "buffer.cuh"

namespace ws {

// The field of a parameter whose values are .npy or .safetensors files. Setup::load reads it. Its initial value, if it
// has one, is the default: a path from the spec's folder.
struct File {
  std::string name;
};

template <class T>
struct Array {
  Values<T> values;  // In C order: the last index runs fastest.
  std::vector<size_t> shape;
};

}  // namespace ws
