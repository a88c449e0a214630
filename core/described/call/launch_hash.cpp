#include "described/call/launch_hash.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "described/call/call_code.hpp"
#include "described/call/passing.hpp"
#include "described/launch.hpp"
#include "model/text.hpp"
#include "ptx/declarations.hpp"

namespace warpsweep {

std::string hash_of_launch(const DescribedProvider& provider, const Case& which, const Outcome& outcome) {
  const DeviceInfo& device = provider.device->info();
  const CaseValues values(*provider.described, provider.with_every_macro(which), device.sms, outcome.grid);
  const DeviceCode code = provider.code_from(kernel_recipe(values, architecture_of(device)));
  if (code.ptx.empty()) return "";
  const BuiltKernel kernel = find_kernel(values, ObjectFile(code.cubin));
  std::string all = fmt::format("{} {} {}", to_text(outcome.grid.value_or(Dim3{})),
                                to_text(outcome.block.value_or(Dim3{})), outcome.dynamic_shared_bytes);
  all += " " + to_text(cluster_of(values).value_or(Dim3{}));
  for (const auto& [bytes, links, numbers] : pass_arguments(values, kernel)) {
    all += bytes;
    for (const PassedArgument::Link& link : links) {
      const TensorMap map = link.map.value_or(TensorMap{});
      all += fmt::format(" {} {} {} {} {} {} {}", link.offset, map.swizzle, map.promotion, map.sizes, map.strides,
                         map.box, map.steps);
    }
  }
  for (const BufferDescription& buffer : provider.described->description.buffers) {
    if (!has_buffer(values, buffer)) continue;
    all += fmt::format(" {}", values.size_of(buffer));
    if (buffer.fill && !is_infinity_or_nan(buffer.fill->text)) all += " " + to_text(values.of(*buffer.fill));
  }
  try {
    const ptx::Declarations declarations(code.ptx);
    for (const auto* declaration : declarations.needed_by({kernel.symbol})) all += declaration->text;
  } catch (const ptx::SyntaxError&) {
    all += code.ptx;
  }
  return to_hex(hash_of(all));
}

}  // namespace warpsweep
