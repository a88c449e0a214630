#include "capture/argument_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <cstring>

#include "capture/guessing.hpp"
#include "described/call/kernel.hpp"
#include "model/text.hpp"

namespace warpsweep::capture {
namespace {

class ArgumentWriter {
 public:
  ArgumentWriter(const PausedLaunch& paused, const Signature& signature, const std::vector<ArgumentWord>& words,
                 const std::vector<CapturedBuffer>& buffers)
      : paused_(&paused), signature_(&signature), buffers_(&buffers) {
    for (const CapturedBuffer& buffer : buffers) names_.take(buffer.name, "");
    for (const ArgumentWord& word : words) {
      if (buffer_at(word.inside()) != nullptr) pointers_[{word.argument, word.offset}] = word;
    }
  }

  ArgumentTexts write() {
    for (size_t i = 0; i < paused_->launch.arguments.size(); ++i) {
      const std::string plain = plain_argument(i);
      texts_.arguments.push_back(plain.empty() ? add_struct(i) : plain);
    }
    return texts_;
  }

 private:
  // A pointer may lie just past a buffer's end.
  [[nodiscard]] const CapturedBuffer* buffer_at(uint64_t address) const {
    const CapturedBuffer* found = nullptr;
    for (const CapturedBuffer& buffer : *buffers_) {
      if (buffer.own.holds(address) || (found == nullptr && address == buffer.own.end)) found = &buffer;
    }
    return found;
  }

  [[nodiscard]] std::string pointer_text(const ArgumentWord& word) const {
    const CapturedBuffer* buffer = buffer_at(word.inside());
    const uint64_t offset = buffer != nullptr ? word.value - buffer->range.begin : 0;
    if (buffer == nullptr || offset % buffer->type().bytes != 0)
      throw Refusal("a pointer lies within an element of its array");
    return offset == 0 ? buffer->name : fmt::format("{} + {}", buffer->name, offset / buffer->type().bytes);
  }

  // Empty if there is no map there.
  std::string add_map(size_t argument, uint64_t offset, const std::string& name) {
    const auto placed = std::ranges::find_if(
        paused_->maps, [&](const PlacedMap& one) { return one.argument == argument && one.offset == offset; });
    if (placed == paused_->maps.end() || buffer_at(placed->map.address) == nullptr) return "";
    const TensorMap& map = placed->map;
    std::string text = fmt::format("{{of: {}, type: {}, sizes: {}", pointer_text({.value = map.address}),
                                   tensor_map_types.at(map.type), map.sizes);
    if (!map.strides.empty()) text += fmt::format(", strides: {}", map.strides);
    text += fmt::format(", box: {}", map.box);
    if (std::ranges::max(map.steps) > 1) text += fmt::format(", steps: {}", map.steps);
    if (map.swizzle > 0) text += fmt::format(", swizzle: {}", swizzle_bytes.at(map.swizzle));
    if (map.promotion > 0) text += fmt::format(", promotion: {}", promotion_bytes.at(map.promotion));
    texts_.tensor_maps.push_back({names_.take(name, "map"), text + (map.fills_with_nan ? ", fill: nan}" : "}")});
    return texts_.tensor_maps.back().name;
  }

  // Empty if only a struct can give the argument. The text must also suit a cubin whose symbol has no types.
  std::string plain_argument(size_t index) {
    const std::string& bytes = paused_->launch.arguments[index];
    const auto& [name, type, spelling] = signature_->parameters()[index];
    if (bytes.size() == tensor_map_bytes) return add_map(index, 0, name);
    if (!contains(std::array<size_t, 4>{1, 2, 4, 8}, bytes.size()) || type->fields.size() != 1 ||
        !type->fields.front().name.empty())
      return "";
    const Field& field = type->fields.front();
    const KernelParameter mangled{spelling};
    if (const auto pointer = pointers_.find({index, 0}); pointer != pointers_.end()) {
      if (!field.is_pointer && (!spelling.empty() || field.number != nullptr)) return "";
      const CapturedBuffer& buffer = *buffer_at(pointer->second.inside());
      const std::string text = pointer_text(pointer->second);
      const bool is_refused =
          mangled.plain_type().ends_with('*') ? !buffer.has_pointers : !mangled.takes(buffer.type());
      return !is_refused ? text : "(void*)" + (text == buffer.name ? text : "(" + text + ")");
    }
    if (field.is_pointer) return bytes == word_argument(0) ? "nullptr" : "";
    if (!spelling.empty() && (mangled.number_type() == nullptr || mangled.number_type()->bytes != bytes.size()))
      return "";
    const ElementType& number = field.number != nullptr ? *field.number : guess_type_of_number(bytes);
    if (spelling == "bool") return bytes.front() == 0 ? "false" : "true";
    return spelling.empty() && number.is_narrow_real() ? "" : exact_text(number, bytes.data());
  }

  struct FieldText {
    uint64_t bytes = 1;
    std::string value{};  // Empty for zeros and padding.
  };

  static FieldText number_field(const ElementType& type, std::string_view bytes) {
    const std::string text = exact_text(type, bytes.data());
    if (text.empty()) return number_field(*find_element_type(type.bytes >= sizeof(float) ? "u32" : "u8"), bytes);
    return {type.bytes, type.bytes == sizeof(float) ? text : fmt::format("{{{}: {}}}", type.name, text)};
  }

  FieldText field_text(size_t index, uint64_t offset, const Field* field) {
    const std::string_view rest = std::string_view(paused_->launch.arguments[index]).substr(offset);
    if (std::string map = add_map(index, offset, ""); !map.empty()) return {tensor_map_bytes, map};
    if (const auto pointer = pointers_.find({index, offset}); pointer != pointers_.end())
      return {sizeof(uint64_t), pointer_text(pointer->second)};
    if (field == nullptr) return {};
    const uint64_t within = offset - field->offset;
    if (field->number != nullptr && within == 0) return number_field(*field->number, rest);
    const std::string_view word = rest.substr(0, offset % 4 == 0 && field->bytes - within >= 4 ? 4 : 1);
    if (word.find_first_not_of('\0') == word.npos) return {word.size()};
    return number_field(guess_type_of_number(word), word);
  }

  // Fields that have names get a line each.
  std::string add_struct(size_t index) {
    constexpr size_t longest_line = 100;
    const auto& [name, type, spelling] = signature_->parameters()[index];
    const std::string& bytes = paused_->launch.arguments[index];
    std::string named = fmt::format("\n      size: {}", bytes.size()),
                flowing = fmt::format("{{size: {}", bytes.size());
    for (uint64_t offset = 0; offset < bytes.size();) {
      const Field* field = type->field_at(offset);
      const auto [width, value] = field_text(index, offset, field);
      if (!value.empty()) {
        named += fmt::format("\n      {}: {}", offset, value) +
                 (field != nullptr && field->offset == offset && !field->name.empty() && field->name != value
                      ? "  # " + field->name
                      : "");
        flowing += fmt::format(
            ",{}{}: {}", flowing.size() - (flowing.rfind('\n') + 1) > longest_line ? "\n      " : " ", offset, value);
      }
      offset += width;
    }
    const bool has_names = std::ranges::any_of(type->fields, [](const Field& one) { return !one.name.empty(); });
    texts_.structs.push_back({names_.take(name, "argument"), has_names ? named : flowing + "}"});
    return texts_.structs.back().name;
  }

  const PausedLaunch* paused_;
  const Signature* signature_;
  const std::vector<CapturedBuffer>* buffers_;
  std::map<std::pair<size_t, uint64_t>, ArgumentWord> pointers_;  // By the argument, and the offset in that.
  Names names_;
  ArgumentTexts texts_;
};

}  // namespace

Names::Names()
    : taken_{"block", "grid", "sms", "variant", "dtype", "true", "false", "null", "nullptr", "inf", "infinity", "nan"} {
}

std::string Names::take(const std::string& wanted, const std::string& otherwise) {
  const bool is_named = is_identifier(wanted);
  for (int number = 1;; ++number) {
    std::string name = !is_named     ? otherwise + std::to_string(number)
                       : number == 1 ? wanted
                                     : fmt::format("{}_{}", wanted, number);
    if (taken_.insert(lower(name)).second) return name;
  }
}

ArgumentTexts argument_texts(const PausedLaunch& paused, const Signature& signature,
                             const std::vector<ArgumentWord>& words, const std::vector<CapturedBuffer>& buffers) {
  return ArgumentWriter(paused, signature, words, buffers).write();
}

// A real keeps its point, by which a spec tells it from an integer.
std::string exact_text(const ElementType& type, const void* number) {
  const long double value = number_value(type, number);
  if (!type.is_real()) return value > INT64_MAX || value < -INT64_MAX ? "" : number_text(type, number);
  if (std::isnan(value) || (value == 0 && std::signbit(value))) return "";
  if (std::isinf(value)) return value > 0 ? "inf" : "-inf";
  std::string text = number_text(type, number);
  if (!contains(text, '.')) text.insert(std::min(text.find('e'), text.size()), ".0");
  uint64_t again = 0;
  store_number(type, std::strtod(text.c_str(), nullptr), &again);
  return std::memcmp(&again, number, type.bytes) == 0 ? text : "";
}

}  // namespace warpsweep::capture
