#include "described/call/unfilled_constants.hpp"

#include <fmt/format.h>

#include <regex>
#include <set>

#include "build/scan.hpp"
#include "build/source.hpp"
#include "described/call/call_code.hpp"
#include "described/call/kernel.hpp"
#include "described/variables.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

// The words in a kernel's PTX, and in that of each function which the kernel can reach.
std::set<std::string> words_reached_from(const std::string& kernel, std::string_view ptx) {
  static const std::regex header(R"(\.(?:entry|func)\s+(?:\([^)]*\)\s*)?([\w$]+))");
  std::map<std::string, std::string_view> bodies;
  for (size_t start = 0, end = 0; (end = ptx.find("\n}", start)) != std::string_view::npos; start = end + 2) {
    // Declarations of variables and of other functions come before the function's own header.
    const std::string_view piece = ptx.substr(start, end - start);
    const size_t body = piece.find("\n{");
    if (body == std::string_view::npos) continue;
    std::string name;
    const std::string before_body(piece.substr(0, body));
    for (std::sregex_iterator found(before_body.begin(), before_body.end(), header); found != std::sregex_iterator();
         ++found)
      name = found->str(1);
    bodies[name] = piece.substr(body);
  }
  std::set<std::string> words;
  for (std::vector<std::string> open{kernel}; !open.empty();) {
    const std::string_view body = bodies[open.back()];
    open.pop_back();
    for (const std::string& word : identifiers_in(body)) {
      if (words.insert(word).second && bodies.contains(word)) open.push_back(word);
    }
  }
  return words;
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
  const std::set<std::string> words = words_reached_from(find_kernel(values, object).symbol, code.ptx);
  for (const Declared& constant : unfilled) {
    const std::optional<VariableSymbol> variable = find_variable(object.variables(), constant.name);
    if (!variable || !words.contains(variable->name)) continue;
    return fmt::format("nothing fills the __constant__ `{0}`, which `{1}` reads, so add an input with `symbol: {0}`",
                       constant.name, which.variant);
  }
  return "";
}

}  // namespace warpsweep
