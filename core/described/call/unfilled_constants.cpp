#include "described/call/unfilled_constants.hpp"

#include <fmt/format.h>

#include <set>

#include "build/scan.hpp"
#include "build/source.hpp"
#include "described/call/call_code.hpp"
#include "described/call/kernel.hpp"
#include "described/variables.hpp"
#include "model/text.hpp"
#include "ptx/declarations.hpp"

namespace warpsweep {
namespace {

// Empty if the PTX cannot be read.
std::set<std::string> names_reached_from(const std::string& kernel, std::string_view ptx) {
  try {
    return ptx::Declarations(ptx).names_needed_by(kernel);
  } catch (const ptx::SyntaxError&) {
    return {};
  }
}

}  // namespace

std::string unfilled_constant_text(const DescribedProvider& provider, const Case& which) {
  const Described& described = *provider.described;
  const Source& source = CaseValues(described, which).source();
  if (language_of(source) != Language::cuda) return "";
  std::vector<Declared> unfilled = constants_in(code_of(source));
  std::erase_if(unfilled, [&](const Declared& constant) {
    return std::ranges::any_of(described.description.buffers, [&](const BufferDescription& buffer) {
      return buffer.symbol &&
             (is_named(constant.name, buffer.symbol->text) || is_named(buffer.symbol->text, constant.name));
    });
  });
  if (unfilled.empty()) return "";

  const DeviceInfo& device = provider.device->info();
  const CaseValues values(described, provider.with_every_macro(which), device.sms);
  const DeviceCode code = provider.code_from(kernel_recipe(values, architecture_of(device)));
  const ObjectFile object(code.cubin);
  const std::set<std::string> reached = names_reached_from(find_kernel(values, object).symbol, code.ptx);
  for (const Declared& constant : unfilled) {
    const std::optional<VariableSymbol> variable = find_variable(object.variables(), constant.name);
    if (!variable || !reached.contains(variable->name)) continue;
    return fmt::format("nothing fills the __constant__ `{0}`, which `{1}` reads, so add an input with `symbol: {0}`",
                       constant.name, which.variant);
  }
  return "";
}

}  // namespace warpsweep
