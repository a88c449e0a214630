// For libFuzzer: any bytes are a cubin or a plugin whose symbols and PTX can be listed, or are refused with a
// UserError.
#include "binary/fat_binary.hpp"
#include "binary/object_file.hpp"
#include "model/error.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace warpsweep;
  try {
    const ObjectFile file({data, size});
    std::ignore = std::tuple(file.is_cubin(), file.kernels(), file.undefined_functions());
    for (const VariableSymbol& variable : file.variables())
      std::ignore = std::pair(file.first_bits_of(variable.name), file.pointed_to_by(variable.name));
    ptx_in_library({data, size}, 90);
  } catch (const UserError&) {
  }
  return 0;
}
