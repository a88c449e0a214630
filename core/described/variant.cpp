#include "described/variant.hpp"

#include <tuple>

#include "described/call/call_variant.hpp"
#include "described/code/code_variant.hpp"
#include "described/elements.hpp"
#include "described/launch.hpp"
#include "described/python/python_variant.hpp"

namespace warpsweep {

const VariantKind& kind_of(const VariantDescription& variant) {
  if (variant.code.is_python()) return python_kind();
  return variant.kind == VariantDescription::Kind::call ? call_kind() : code_kind();
}

void check_case(const Described& described, const Case& which, const std::string& binary, const DeviceInfo* gpu) {
  const uint32_t sms = gpu != nullptr ? gpu->sms : assumed_sms;
  const CaseValues values(described, which, sms,
                          which.launch ? std::optional(wanted_grid({described, which, sms})) : std::nullopt);
  std::ignore = dynamic_shared_bytes(values);
  std::ignore = cluster_of(values);
  std::ignore = work_of(values);
  for (const BufferDescription& buffer : described.description.buffers) {
    if (!has_buffer(values, buffer)) continue;
    std::ignore = Elements(values, buffer);
    if (buffer.has_contents()) first_contents(values, buffer, 0, {}, {});
    std::ignore = stretch_of(values, buffer);
  }
  kind_of(values.variant()).check(values, binary);
}

}  // namespace warpsweep
