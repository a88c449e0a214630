// For libFuzzer: any bytes are an array that fills its shape, or are refused with a UserError.
#include "data/array.hpp"

#include <cstdlib>
#include <numeric>

#include "model/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace warpsweep;
  for (const char* tensor : {"", "f32"}) {
    try {
      const Array array = read_array({data, size}, tensor);
      if (array.count() != std::accumulate(array.shape.begin(), array.shape.end(), uint64_t{1}, std::multiplies{}))
        std::abort();
    } catch (const UserError&) {
    }
  }
  return 0;
}
