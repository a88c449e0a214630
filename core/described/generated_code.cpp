#include "described/generated_code.hpp"

#include <fmt/format.h>

#include "build/source.hpp"
#include "model/text.hpp"

namespace warpsweep {

std::string includes_for(const std::string& code, const std::vector<MacroValue>& macros) {
  std::string includes;
  for (const auto& [type, header] : {std::pair{"__half", "fp16"}, {"__nv_bfloat16", "bf16"}, {"__nv_fp8", "fp8"}}) {
    if (code.find(type) != std::string::npos) includes += fmt::format("#include <cuda_{}.h>\n", header);
  }
  return hidden_from(names_of(macros), includes);
}

std::string error_in_generated(const Build& build) {
  constexpr std::string_view mark = "error: ";
  const size_t at = build.message.find(mark);
  return build.message.starts_with(generated_file) && at != std::string::npos ? build.message.substr(at + mark.size())
                                                                              : "";
}

}  // namespace warpsweep
