#include "described/expected.hpp"

#include <fmt/format.h>

#include <bit>
#include <boost/algorithm/string/erase.hpp>

#include "build/scan.hpp"
#include "described/call_code.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

// CUDA's own min and max cannot take a double and an integer, as max(x[i], 0) does. The device has no std::max, so
// each `std::` is dropped.
constexpr std::string_view expectation_template = R"(
namespace ws_expected {{
template <class A, class B> __device__ auto min(A a, B b) -> decltype(a + b) {{ return b < a ? b : a; }}
template <class A, class B> __device__ auto max(A a, B b) -> decltype(a + b) {{ return a < b ? b : a; }}
template <class Held, class As> struct ws_buffer {{
  const Held* data;
  long long size, number, *fault;
  __device__ As operator[](long long index) const {{
    if (index >= 0 && index < size) return As(data[index]);
    if (atomicCAS((unsigned long long*)fault, 0, number) == 0) fault[1] = index;
    return 0;
  }}
}};
extern "C" __global__ void ws_expect({type}* ws_out, long long ws_count, long long* ws_fault{parameters}) {{
{buffers}
  for (long long i = blockIdx.x * 1ll * blockDim.x + threadIdx.x; i < ws_count; i += gridDim.x * 1ll * blockDim.x)
    ws_out[i] = static_cast<{type}>({through}(
{code}
    ));
}}
}}
)";

// A buffer or a number that the code mentions.
struct Mention {
  std::string name;
  const BufferDescription* buffer = nullptr;
  Value number{};
};

std::vector<Mention> mentions_in(const CaseValues& values, const Text& code) {
  const Described& described = values.described();
  std::vector<Mention> mentions;
  for (const std::string& name : identifiers_in(code.text)) {
    if (name == "i" || contains(names_of(mentions), name)) continue;
    const Location where = code.at(find_word(code.text, name));
    const auto is_let = [&](const NamedText& let) { return let.name.text == name; };
    if (const BufferDescription* buffer = described.buffer_named(name)) {
      const bool is_read = code.text.find(name + "[", find_word(code.text, name)) == find_word(code.text, name);
      if (buffer->role == BufferDescription::Role::scratch || (is_read && !buffer->has_contents()))
        where.fail(fmt::format("`expect` reads the first contents of inputs and inouts, and `{}` is neither", name));
      mentions.push_back({name, buffer});
    } else if (contains(names_of(described.benchmark.params), name) ||
               std::ranges::any_of(described.aliases.lets, is_let)) {
      const Value value = values.of(Text{name, where});
      if (!std::holds_alternative<std::string>(value)) mentions.push_back({name, nullptr, value});
    }
  }
  return mentions;
}

// An integer answer is worked out in integers, which hold all of 64 bits.
std::string_view read_as(const ElementType& held, const ElementType& answer) {
  if (held.is_real() || answer.is_real()) return "double";
  return held.name == "u64" ? "unsigned long long" : "long long";
}

}  // namespace

Recipe expectation_recipe(const CaseValues& values, const BufferDescription& buffer, const Text& code,
                          const std::string& architecture) {
  const ElementType& answer = values.type_of(buffer);
  std::string parameters;
  std::string buffers;
  size_t number = 0;
  for (const auto& [name, mentioned, value] : mentions_in(values, code)) {
    ++number;
    if (mentioned == nullptr) {
      parameters += fmt::format(", {} {}", std::holds_alternative<double>(value) ? "double" : "long long", name);
      continue;
    }
    const ElementType& held = values.type_of(*mentioned);
    parameters += fmt::format(", const {0}* ws_data{1}, long long ws_size{1}", held.cpp_name, number);
    buffers += fmt::format("  const ws_buffer<{0}, {1}> {2}{{ws_data{3}, ws_size{3}, {3}, ws_fault}};\n", held.cpp_name,
                           read_as(held, answer), name, number);
  }
  const std::string text =
      fmt::format(expectation_template, fmt::arg("type", answer.cpp_name), fmt::arg("parameters", parameters),
                  fmt::arg("buffers", buffers), fmt::arg("through", answer.is_real() ? "double" : ""),
                  fmt::arg("code", boost::erase_all_copy(code.text, "std::")));
  Recipe recipe = cubin_recipe(nullptr, architecture);
  recipe.generated = includes_for(text) + text;
  return recipe;
}

std::string work_out_expected(const CaseValues& values, const BufferDescription& buffer, const Text& code,
                              const DeviceCode& built, const std::map<std::string, Region>& regions, Device& device) {
  struct Fault {
    int64_t mention = 0, index = 0;
  } fault;
  const uint64_t bytes = regions.at(buffer.name).size;
  const Allocation memory = device.allocate(MemoryKind::device, sizeof fault + bytes);
  if (Tracer* tracer = device.tracer())
    tracer->expose({memory.get(), sizeof fault + bytes}, "the expected values", 1, BufferUse::writable);
  const Region fault_region{memory.get(), sizeof fault};
  const Region answer_region = fault_region.part(sizeof fault, bytes);
  const auto address = [](const Region& region) { return reinterpret_cast<uintptr_t>(region.data); };
  KernelLaunch launch{.grid = {8 * uint64_t{device.info().sms}},
                      .block = {128},
                      .arguments = {address(answer_region), values.size_of(buffer), address(fault_region)}};
  const std::vector<Mention> mentions = mentions_in(values, code);
  for (const auto& [name, mentioned, value] : mentions) {
    if (mentioned != nullptr) {
      launch.arguments.insert(launch.arguments.end(), {address(regions.at(name)), values.size_of(*mentioned)});
    } else {
      const auto* real = std::get_if<double>(&value);
      launch.arguments.push_back(real != nullptr ? std::bit_cast<uint64_t>(*real)
                                                 : static_cast<uint64_t>(std::get<int64_t>(value)));
    }
  }

  device.fill(fault_region, 0);
  const std::unique_ptr<LoadedKernel> kernel = device.load(built, "ws_expect");
  kernel->queue(launch, device.main_stream());
  device.read(&fault, fault_region);
  if (fault.mention > 0) {
    const BufferDescription& read = *mentions.at(static_cast<size_t>(fault.mention - 1)).buffer;
    code.where.fail(fmt::format("this reads `{}` at index {}, and it has {}", read.name, fault.index,
                                counted(values.size_of(read), "element")));
  }
  std::string answer(bytes, '\0');
  device.read(answer.data(), answer_region);
  return answer;
}

}  // namespace warpsweep
