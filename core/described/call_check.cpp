#include "described/call_check.hpp"

#include <fmt/format.h>

#include <boost/core/demangle.hpp>
#include <tuple>

#include "build/scan.hpp"
#include "build/source.hpp"
#include "described/arguments.hpp"
#include "described/contents.hpp"
#include "described/launch.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

// Whatever it is, the same mistakes show. This one divides by much.
constexpr uint32_t assumed_sms = 128;

ObjectFile open_cubin(const Described& described, const std::string& bytes) {
  try {
    ObjectFile cubin(bytes);
    if (!cubin.is_cubin()) throw UserError("it holds the host's code; make a cubin with nvcc -cubin");
    return cubin;
  } catch (const UserError& error) {
    described.description.source.where.fail(
        fmt::format("cannot use {}: {}", shown_path(*described.source), error.what()));
  }
}

// A source may declare it in several ways, under #if.
void require_type_of_symbol(const ElementType& type, const Text& symbol, std::vector<Declared> constants,
                            const std::string& name) {
  std::erase_if(constants, [&](const Declared& one) { return one.name != name; });
  if (constants.empty() ||
      std::ranges::any_of(constants, [&](const Declared& one) { return numbers_of(one).takes(type); }))
    return;
  symbol.where.fail(fmt::format("this buffer holds {}, but the variable `{}` holds {}", type.name, name,
                                numbers_of(constants.front()).type));
}

// Another configuration may have a variable that this one lacks, so the source is asked too.
void check_symbol(const CaseValues& values, const BufferDescription& buffer, const Text& symbol,
                  const ObjectFile& cubin) {
  const Source& source = *values.described().source;
  const std::string code = language_of(source) == Language::cuda ? code_of(source) : "";
  const std::string name = symbol.text.substr(symbol.text.rfind(':') + 1);
  require_type_of_symbol(values.type_of(buffer), symbol, constants_in(code), name);
  if (const std::optional<VariableSymbol> variable = find_variable(cubin, symbol.text))
    return require_room(buffer, values.size_of(buffer) * values.type_of(buffer).bytes, *variable);
  for (const std::string& statement : split(code, ";{}(")) {
    const std::vector<std::string> words = identifiers_in(statement);
    if (contains(words, name) && (contains(words, "__constant__") || contains(words, "__device__"))) return;
  }
  symbol.where.fail(fmt::format("{} has no __constant__ or __device__ variable `{}`; {}", shown_path(source),
                                symbol.text, suggest(symbol.text, names_of(constants_in(code)))));
}

// With -rdc=true, a call of a function that nothing defines is left to a linker, and there is none.
void require_linked(const Described& described, const ObjectFile& cubin) {
  for (const std::string& symbol : cubin.undefined_functions()) {
    const bool is_drivers = contains(std::array{"vprintf", "malloc", "free"}, symbol) || symbol.starts_with("__") ||
                            symbol.starts_with("cuda") || symbol.starts_with("cnp");
    if (is_drivers) continue;
    described.description.source.where.fail(
        fmt::format("{} calls `{}`, and does not define it; #include the file that does", shown_path(*described.source),
                    symbol.starts_with("_Z") ? boost::core::demangle(symbol.c_str()) : symbol));
  }
}

}  // namespace

void check_call(const Described& described, const Case& which, const std::string& cubin, const DeviceInfo* gpu) {
  const uint32_t sms = gpu != nullptr ? gpu->sms : assumed_sms;
  const ObjectFile object = open_cubin(described, cubin);
  require_linked(described, object);
  const CaseValues values(described, which, sms, wanted_grid({described, which, sms}));
  std::ignore = dynamic_shared_bytes(values);
  std::ignore = work_of(values);
  for (const BufferDescription& buffer : described.description.buffers) {
    std::ignore = values.size_of(buffer);
    std::ignore = values.type_of(buffer);
    if (buffer.has_contents()) first_contents(values, buffer, 0, {}, {});
    std::ignore = stretch_of(values, buffer);
    if (buffer.symbol) check_symbol(values, buffer, *buffer.symbol, object);
  }
  pass_arguments(values, find_kernel(values, object));
}

}  // namespace warpsweep
