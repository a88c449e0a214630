#include "capture/spec_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "build/scan.hpp"
#include "capture/argument_text.hpp"
#include "described/call/kernel.hpp"
#include "draft/draft.hpp"
#include "model/text.hpp"
#include "spec/nodes.hpp"

namespace warpsweep::capture {
namespace {

using CapturedRole = CapturedBuffer::Role;

std::string role_text(const CapturedBuffer& buffer) {
  switch (buffer.role) {
    case CapturedRole::input: return "input: " + buffer.file;
    case CapturedRole::inout: return fmt::format("inout: {}, expect: {}", buffer.file, buffer.answer_file);
    case CapturedRole::scratch:
      if (!buffer.file.empty()) return "scratch: " + buffer.file;
      return fmt::format("scratch: {}, size: {}", buffer.type().name, buffer.range.bytes() / buffer.type().bytes);
    default:
      return "output: " + buffer.answer_file +
             (buffer.starts_as_poison() ? ", fill: " + exact_text(buffer.type(), &poison_word) : "");
  }
}

// The default tolerance takes sums to be added in f32, which narrow atomics are not.
std::string comparing_text(const CapturedBuffer& buffer, const SpecChoices& choices) {
  constexpr double leeway = 4;
  const bool is_rounded = buffer.noise && buffer.noise->kind() == Spread::Kind::rounding;
  std::string text = buffer.has_nan ? ", equal_nan: true" : "";
  if (is_rounded && (choices.states_tolerances || buffer.members.has_narrow_reals()))
    text += fmt::format(", tolerance: {{absolute: {:.2g}}}", leeway * buffer.noise->worst());
  if (buffer.is_unordered) text += ", unordered: true";
  if (buffer.members.types.size() == 1) return text;
  return fmt::format(", members: [{}]{}", fmt::join(transformed(buffer.members.types, &ElementType::name), ", "), text);
}

DraftEntry entry_of(const CapturedBuffer& buffer, bool needs_address, const SpecChoices& choices) {
  std::string text = role_text(buffer);
  if (buffer.role == CapturedRole::scratch)
    return {buffer.name, "{" + text + "}", "It differs from launch to launch, and so is not checked."};
  if (!buffer.symbol.empty())
    text +=
        ", symbol: " +
        yaml_word(buffer.symbol.find("_INTERNAL_") == std::string::npos ? buffer.symbol : unqualified(buffer.symbol));
  text += comparing_text(buffer, choices);
  if (needs_address) text += fmt::format(", address: {:#x}", buffer.range.begin);
  if (buffer.has_pointers) text += ", pointers: true";
  return {buffer.name, "{" + text + "}",
          fmt::format("{} x {}{}", buffer.range.bytes() / buffer.type().bytes, buffer.type().name,
                      buffer.members.is_guess ? ", by a guess" : "")};
}

// A larger block may need more shared memory, and a smaller one may need as much.
std::string shape_text(const KernelLaunch& launch, const SpecChoices& choices) {
  constexpr uint64_t most_shared_for_a_thread = 64;
  const auto& [grid, block, shared, arguments, is_cooperative, cluster] = launch;
  const Dim3 threads{grid.x * block.x, grid.y * block.y, grid.z * block.z};
  const bool has_one_side = threads.y == 1 && threads.z == 1;
  std::string text = choices.has_fixed_grid ? "grid: " + to_text(grid) : "threads: " + to_text(threads);
  text += "\n      block: " + to_text(block);
  const bool is_by_thread = has_one_side && shared % block.x == 0 && shared / block.x <= most_shared_for_a_thread;
  if (shared > 0)
    text += "\n      shared: " +
            (is_by_thread ? fmt::format("max({}, {} * block)", shared, shared / block.x) : std::to_string(shared));
  if (cluster) text += "\n      cluster: " + to_text(*cluster);
  return is_cooperative ? text + "\n      cooperative: true" : text;
}

// The kernel's shortest name that tells it from the others of its module, and that a call reads as it is.
std::string name_in_cubin(const PausedLaunch& paused) {
  std::string label = plain_label(paused.symbol), whole = read_kernel({paused.symbol, {}}).name;
  std::vector<std::string> namesakes;
  for (const KernelSymbol& one : ObjectFile(paused.code.cubin).kernels()) {
    if (plain_label(one.name) == label) namesakes.push_back(read_kernel(one).name);
  }
  if (namesakes.size() == 1 && !whole.starts_with("_Z")) return label;
  const auto is_replaced = [](const std::string& word) {
    return find_element_type(word) != nullptr || Names().take(word, "") != word;
  };
  std::vector<std::string> words = identifiers_in(whole);
  std::erase_if(words, [](const std::string& word) { return truth_of(word).has_value(); });
  const bool is_plain =
      whole.find_first_of("(){}[]&#") == std::string::npos && std::ranges::none_of(words, is_replaced);
  const auto is_like = [&](const std::string& other) { return starts_with_arguments(other, whole); };
  return is_plain && std::ranges::count_if(namesakes, is_like) == 1 ? whole : paused.symbol;
}

std::string variants_text(const PausedLaunch& paused, const Signature& signature,
                          const std::vector<std::string>& arguments, const SpecSetting& setting,
                          const SpecChoices& choices) {
  const auto variant = [&](const char* name, const std::string& source, const std::string& kernel) {
    return fmt::format(
        "    {}:\n{}      call: {}\n      {}\n", name, source.empty() ? "" : "      source: " + source + "\n",
        yaml_word(fmt::format("{}({})", kernel, join(arguments, ", "))), shape_text(paused.launch, choices));
  };
  std::vector<std::string> names;
  for (const Signature::Parameter& parameter : signature.parameters()) {
    if (!parameter.name.empty()) names.push_back(parameter.name);
  }
  const std::string text =
      fmt::format("  variants:{}\n", names.empty() ? "" : "  # The kernel's parameters are " + join(names, ", ") + ".");
  if (setting.source.empty()) return text + variant(program_variant, "", name_in_cubin(paused));
  return text + variant(program_variant, cubin_file, name_in_cubin(paused)) +
         variant(rebuilt_variant, "", read_kernel({paused.symbol, {}}).name);
}

std::string sweep_hint(const SpecSetting& setting) {
  std::vector<std::string> macros;
  macros.reserve(setting.macros.size());
  for (const auto& [name, value] : setting.macros) macros.push_back(fmt::format("{}: [{}]", name, value));
  return "# sweep:\n#   block: [64, 128, 256, 512, 1024]\n" +
         (macros.empty() ? "" : "#   define: {" + join(macros, ", ") + "}\n");
}

}  // namespace

// Those that the arguments point to come first, in the arguments' order.
void name_buffers(std::vector<CapturedBuffer>& buffers, const PausedLaunch& paused,
                  const std::vector<ArgumentWord>& words) {
  std::map<std::pair<size_t, uint64_t>, uint64_t> pointers;
  for (const PlacedMap& placed : paused.maps) pointers[{placed.argument, placed.offset}] = placed.map.address;
  for (const ArgumentWord& word : words) pointers[{word.argument, word.offset}] = word.inside();
  std::ranges::stable_sort(buffers, {}, [&](const CapturedBuffer& buffer) {
    return std::distance(pointers.begin(),
                         std::ranges::find_if(pointers, [&](const auto& one) { return buffer.own.holds(one.second); }));
  });
  Names names;
  for (CapturedBuffer& buffer : buffers)
    buffer.name = names.take(buffer.name, buffer.role == CapturedRole::input    ? "in"
                                          : buffer.role == CapturedRole::output ? "out"
                                                                                : "inout");
}

std::string spec_text(const PausedLaunch& paused, const Signature& signature, const std::vector<ArgumentWord>& words,
                      const std::vector<CapturedBuffer>& buffers, const SpecSetting& setting,
                      const SpecChoices& choices) {
  const ArgumentTexts texts = argument_texts(paused, signature, words, buffers);
  DraftEntries entries;
  for (const CapturedBuffer& buffer : buffers)
    entries.push_back(entry_of(buffer, std::ranges::any_of(buffers, &CapturedBuffer::has_pointers), choices));
  const std::vector<std::string> flags = transformed(setting.flags, yaml_word);
  return fmt::format(
             "# {0}. The files beside this one hold that program's data and code.\n"
             "name: {1}\nbenchmark:\n  name: {1}\n  source: {2}\n",
             setting.heading, yaml_word(plain_text(plain_label(paused.symbol))),
             yaml_word(setting.source.empty() ? cubin_file : setting.source)) +
         (flags.empty() ? "" : "  flags: [" + join(flags, ", ") + "]\n") + section("  buffers:", "    ", entries) +
         section("  tensor_maps:", "    ", texts.tensor_maps) + section("  structs:", "    ", texts.structs) +
         variants_text(paused, signature, texts.arguments, setting, choices) +
         fmt::format("baseline: {}\n", program_variant) + sweep_hint(setting);
}

}  // namespace warpsweep::capture
