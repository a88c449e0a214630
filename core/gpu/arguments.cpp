#include "gpu/arguments.hpp"

#include <cstring>

#include "device/timer.hpp"
#include "gpu/driver.hpp"

namespace warpsweep::cuda {

RelocatedArguments::RelocatedArguments(CUfunction kernel, void* const* arguments, const Relocate& relocate) {
  const auto parameter_at = WARPSWEEP_DRIVER(cuFuncGetParamInfo, 12040);
  if (parameter_at == nullptr) throw CannotRetime("the driver is from before CUDA 12.4");
  for (size_t offset = 0, bytes = 0; parameter_at(kernel, values_.size(), &offset, &bytes) == CUDA_SUCCESS;)
    values_.emplace_back(static_cast<const char*>(arguments[values_.size()]), bytes);
  for (std::string& value : values_) {
    for (size_t at = 0; at + sizeof(uintptr_t) <= value.size(); at += sizeof(uintptr_t)) {
      uintptr_t word = 0;
      std::memcpy(&word, &value[at], sizeof word);
      word = relocate(word);
      std::memcpy(&value[at], &word, sizeof word);
    }
    pointers_.push_back(value.data());
  }
}

}  // namespace warpsweep::cuda
