#include "described/expected.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/erase.hpp>

#include "build/scan.hpp"
#include "described/generated_code.hpp"
#include "described/mentions.hpp"
#include "described/operator_slips.hpp"
#include "model/regex.hpp"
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
extern "C" __global__ void ws_expect({type}* ws_out, long long ws_count, long long* ws_fault,
                                     const unsigned char* ws_only{parameters}) {{
{buffers}
  for (long long ws_i = blockIdx.x * 1ll * blockDim.x + threadIdx.x; ws_i < ws_count; ws_i += gridDim.x * 1ll * blockDim.x) {{
    const long long i = ws_i;
    if (ws_only == nullptr || ws_only[i] != 0) ws_out[i] = static_cast<{type}>({through}(
{code}
    ));
  }}
}}
}}
)";

std::vector<Mention> readable_mentions(const CaseValues& values, const ElementCode& element) {
  const std::string& text = element.code->text;
  if (element.is_only() && !contains(identifiers_in(text), "i"))
    element.code->where.fail("`only` is a condition on the index `i`, such as \"i < n / 2\"");
  std::vector<Mention> mentions = mentions_in(values, *element.code);
  for (const auto& [name, where, buffer, number] : mentions) {
    if (buffer == nullptr) continue;
    const bool is_scratch = buffer->role == BufferDescription::Role::scratch;
    const bool is_read = std::regex_search(text, Regex("\\b" + name + "\\s*\\["));
    if (element.is_values()) {
      if (is_scratch || (is_read && (buffer >= element.buffer || !buffer->has_contents() || buffer->is_set_up)))
        where.fail(
            fmt::format("`values` cannot read `{}`: it reads only inputs that are listed before its own buffer, and "
                        "that `setup` leaves alone",
                        name));
      continue;
    }
    if (element.is_only() &&
        (is_scratch || (is_read && buffer->is_result() && values.described().is_left_to_check(*buffer))))
      where.fail(fmt::format("`only` reads inputs and right answers, and `{}` has neither", name));
    if (!element.is_only() && (is_scratch || (is_read && !buffer->has_contents())))
      where.fail(fmt::format("`expect` reads the first contents of inputs and inouts, and `{}` is neither", name));
  }
  return mentions;
}

const ElementType& type_worked_out(const CaseValues& values, const ElementCode& element) {
  return element.is_only() ? *find_element_type("u8") : values.type_of(*element.buffer);
}

// An integer answer is worked out in integers, which hold all of 64 bits.
std::string_view read_as(const ElementType& held, const ElementType& answer) {
  if (held.is_real() || answer.is_real()) return "double";
  return held.name == "u64" ? "unsigned long long" : "long long";
}

}  // namespace

Recipe element_recipe(const CaseValues& values, const ElementCode& code, const std::string& architecture) {
  const ElementType& answer = type_worked_out(values, code);
  refuse_operator_slips(values, *code.code, answer.is_real());
  std::string parameters;
  std::string buffers;
  size_t number = 0;
  for (const Mention& mention : readable_mentions(values, code)) {
    const auto& [name, where, mentioned, value] = mention;
    ++number;
    if (mentioned == nullptr) {
      parameters += fmt::format(", {} {}", mention.cpp_type(), name);
      continue;
    }
    const ElementType& held = values.type_of(*mentioned);
    parameters += fmt::format(", const {0}* ws_data{1}, long long ws_size{1}", held.cpp_name, number);
    buffers += fmt::format("  const ws_buffer<{0}, {1}> {2}{{ws_data{3}, ws_size{3}, {3}, ws_fault}};\n", held.cpp_name,
                           read_as(held, code.is_values() ? held : answer), name, number);
  }
  const std::string text = fmt::format(expectation_template, fmt::arg("type", answer.cpp_name),
                                       fmt::arg("parameters", parameters), fmt::arg("buffers", buffers),
                                       fmt::arg("through", code.is_only()     ? "bool"
                                                           : answer.is_real() ? "double"
                                                                              : ""),
                                       fmt::arg("code", boost::erase_all_copy(code.code->text, "std::")));
  Recipe recipe = cubin_recipe(nullptr, architecture);
  recipe.generated = includes_for(text) + text;
  return recipe;
}

HostCopy work_out_elements(const CaseValues& values, const ElementCode& code, const DeviceCode& built,
                           const std::map<std::string, Region>& regions, std::string_view only, Device& device) {
  struct Fault {
    int64_t mention = 0, index = 0;
  } fault;
  const uint64_t count = values.size_of(*code.buffer);
  const uint64_t bytes = count * type_worked_out(values, code).bytes;
  const Allocation memory = device.allocate(MemoryKind::device, sizeof fault + bytes + only.size());
  const Region all{memory.get(), sizeof fault + bytes + only.size()};
  if (Tracer* tracer = device.tracer()) tracer->expose(all, "the expected values", 1, BufferUse::writable);
  const Region answer_region = all.part(sizeof fault, bytes);
  const Region only_region = all.part(sizeof fault + bytes, only.size());
  const auto address = [](const Region& region) { return word_argument(reinterpret_cast<uintptr_t>(region.data)); };
  KernelLaunch launch{.grid = {8 * uint64_t{device.info().sms}},
                      .block = {128},
                      .arguments = {address(answer_region), word_argument(count), address(all),
                                    address(only.empty() ? Region{} : only_region)}};
  const std::vector<Mention> mentions = readable_mentions(values, code);
  for (const Mention& mention : mentions) {
    // `values` may take the size of a buffer that is not there yet.
    if (mention.buffer != nullptr)
      launch.arguments.push_back(address(regions.contains(mention.name) ? regions.at(mention.name) : Region{}));
    launch.arguments.push_back(
        word_argument(mention.buffer != nullptr ? values.size_of(*mention.buffer) : mention.bits()));
  }

  device.fill(all, 0);
  device.generate(only_region, 1, generator_of(only, 1));
  const std::unique_ptr<LoadedKernel> kernel = device.load(built, "ws_expect");
  kernel->queue(launch, device.main_stream());
  device.read(&fault, all.part(0, sizeof fault));
  if (fault.mention > 0) {
    const Mention& read = mentions.at(static_cast<size_t>(fault.mention - 1));
    code.code->where.fail(fmt::format("this reads `{}` at index {}, and it has {}", read.name, fault.index,
                                      counted(values.size_of(*read.buffer), "element")));
  }
  return {device, answer_region};
}

}  // namespace warpsweep
