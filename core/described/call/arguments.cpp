#include "described/call/arguments.hpp"

#include <fmt/format.h>

#include "model/regex.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

Text part_matched(const Text& whole, const std::ssub_match& part) {
  return {part.str(), whole.at(static_cast<size_t>(part.first - whole.text.begin()))};
}

// Takes `(type)`, `type(...)` or `static_cast<type>(...)` off the text, and returns the type.
std::string take_cast(Text& text, const Described& described) {
  static const std::array casts{Regex(R"(\(\s*([A-Za-z_][\w:<> ]*\*?)\s*\)\s*([\w&(.].*))"),
                                Regex(R"(\w+_cast\s*<(.+)>\s*(\(.+\)))"),
                                Regex(R"((float|double|int|unsigned|long|size_t|u?int\d+_t)\s*(\(.+))")};
  std::smatch match;
  for (const Regex& cast : casts) {
    if (!std::regex_match(text.text, match, cast)) continue;
    std::string type(trimmed(match.str(1)));
    if (!type.ends_with('*') && type != "dtype" && described.aliases.knows(type)) continue;
    text = part_matched(text, match[2]);
    return type;
  }
  return "";
}

Argument read_argument(const Described& described, const Text& given) {
  constexpr size_t longest_argument = 1000;
  if (given.text.size() > longest_argument) given.where.fail("this argument is too long; name its parts with `let`");
  Text text = given;
  const std::string cast = take_cast(text, described);
  if (text.text == "nullptr" || text.text == "NULL") return {given};
  if (text.text == "true" || text.text == "false") text.text = text.text == "true" ? "1" : "0";
  if (is_infinity_or_nan(text.text))
    return {given, nullptr, Expression{Expression::Kind::constant, std::stod(text.text), {}, text.where}};

  const bool is_enclosed = cast.ends_with('*') && text.text.starts_with('(') && text.text.ends_with(')');
  if (is_enclosed) text = {text.text.substr(1, text.text.size() - 2), text.at(1)};
  static const std::array pointers{Regex(R"(\s*(\w+)\s*(?:\+(.+))?)"), Regex(R"(\s*&\s*(\w+)\s*\[(.+)\]\s*)")};
  std::smatch match;
  for (const Regex& pointer : pointers) {
    const BufferDescription* buffer =
        std::regex_match(text.text, match, pointer) ? described.buffer_named(match.str(1)) : nullptr;
    if (buffer == nullptr) continue;
    Argument argument{given, buffer, {}, cast.substr(0, cast.rfind('*'))};
    if (!match[2].matched) return argument;
    if (!cast.empty() && !is_enclosed && contains(text.text, '+'))
      given.where.fail("put the sum within the cast, as in (float4*)(x + 4): it counts the buffer's own elements");
    argument.value = described.aliases.read(part_matched(text, match[2]));
    return argument;
  }
  static const Regex aggregate(R"((dim3|make_\w+)\s*\(.*|[\w:<> ]*\{.*)");
  if (std::regex_match(text.text, aggregate))
    text.where.fail("to pass a struct or a vector, list it under `structs`, or write the launch as `host`");
  if (text.text.find("::") != std::string::npos)
    text.where.fail("an argument is worked out by the spec, which does not know the source's names; give its number");
  return {given, nullptr, described.aliases.read(text)};
}

template <class Items>
const typename Items::value_type* item_named(const Items& items, const Text& name) {
  const auto found = std::ranges::find(items, name.text, &Items::value_type::name);
  return found != items.end() ? &*found : nullptr;
}

Argument read_field_or_map(const Described& described, const Text& given) {
  const TensorMapDescription* map = item_named(described.description.tensor_maps, given);
  if (map == nullptr) return read_argument(described, given);
  Argument argument{.text = given, .map = map, .parts = {read_argument(described, map->start)}};
  if (argument.parts.front().buffer == nullptr)
    map->start.where.fail("`of` takes a buffer, or a pointer such as `a + 64`");
  for (const std::vector<Text>* numbers : {&map->sizes, &map->strides, &map->box, &map->steps}) {
    for (const Text& number : *numbers) argument.parts.push_back({number, nullptr, described.aliases.read(number)});
  }
  for (const std::optional<Text>& number : {map->swizzle, map->promotion}) {
    if (number) argument.parts.push_back({*number, nullptr, described.aliases.read(*number)});
  }
  return argument;
}

Argument read_whole_argument(const Described& described, const Text& given) {
  const StructDescription* structure = item_named(described.description.structs, given);
  if (structure == nullptr) return read_field_or_map(described, given);
  Argument argument{.text = given, .structure = structure};
  for (const StructDescription::Field& field : structure->fields)
    argument.parts.push_back(read_field_or_map(described, field.value));
  return argument;
}

}  // namespace

bool is_infinity_or_nan(const std::string& text) {
  return contains(std::array{"inf", "-inf", "infinity", "-infinity", "nan"}, lower(text));
}

std::vector<Argument> read_arguments(const Described& described, const Call& call) {
  return transformed(call.arguments, [&](const Text& text) { return read_whole_argument(described, text); });
}

std::vector<Argument> all_parts_of(const Described& described, const Call& call) {
  std::vector<Argument> all = read_arguments(described, call);
  for (size_t i = 0; i < all.size(); ++i) {
    std::vector<Argument> parts = std::move(all[i].parts);
    std::ranges::move(parts, std::back_inserter(all));
  }
  return all;
}

}  // namespace warpsweep
