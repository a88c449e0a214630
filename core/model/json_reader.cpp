// Reading has a library of its own, since a large run's reports spend most of their time here.
#include <fmt/format.h>
#include <simdjson.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "model/error.hpp"
#include "model/json.hpp"
#include "model/json_fields.hpp"
#include "model/text.hpp"
#include "model/upgrades.hpp"

namespace warpsweep {
namespace {

using Element = simdjson::dom::element;

void expect(bool holds, const char* what) {
  if (!holds) throw MalformedJson(fmt::format("found something else where {} belongs", what));
}

template <class T>
T value_as(Element element, const char* what) {
  T value{};
  expect(element.get(value) == simdjson::SUCCESS, what);
  return value;
}

class Reader {
 public:
  explicit Reader(Element json) : object_(value_as<simdjson::dom::object>(json, "an object")) {}

  template <class T>
  static void decode(Element json, T& value) {
    using stored::is_a;
    if constexpr (std::is_same_v<T, bool>) {
      value = value_as<bool>(json, "true or false");
    } else if constexpr (std::is_same_v<T, double>) {
      value = value_as<double>(json, "a number");
    } else if constexpr (std::is_same_v<T, std::string>) {
      value = value_as<std::string_view>(json, "text");
    } else if constexpr (std::is_integral_v<T>) {
      const auto wide = value_as<std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>>(json, "a whole number");
      expect(std::in_range<T>(wide), "a whole number in range");
      value = static_cast<T>(wide);
    } else if constexpr (std::is_enum_v<T>) {
      const auto words = stored::words_for(value);
      const auto found = std::ranges::find(words, value_as<std::string_view>(json, "a word"));
      expect(found != words.end(), "a known word");
      value = static_cast<T>(found - words.begin());
    } else if constexpr (std::is_same_v<T, Value>) {
      if (json.is_string()) return decode(json, value.template emplace<std::string>());
      if (json.type() == simdjson::dom::element_type::DOUBLE) return decode(json, value.template emplace<double>());
      decode(json, value.template emplace<int64_t>());
    } else if constexpr (std::is_same_v<T, Dim3>) {
      std::vector<uint64_t> sides;
      decode(json, sides);
      expect(sides.size() >= 3, "a shape");
      value = {sides[0], sides[1], sides[2]};
    } else if constexpr (std::is_same_v<T, Settings>) {
      const auto object = value_as<simdjson::dom::object>(json, "an object");
      value.reserve(object.size());
      for (const auto item : object) decode(item.value, value.emplace_back(Setting{std::string(item.key), {}}).value);
    } else if constexpr (std::is_same_v<T, Metrics>) {
      for (const auto item : value_as<simdjson::dom::object>(json, "an object"))
        decode(item.value, value.emplace_hint(value.end(), item.key, 0)->second);
    } else if constexpr (is_a<T, std::optional>) {
      decode(json, value.emplace());
    } else if constexpr (is_a<T, std::vector>) {
      const auto list = value_as<simdjson::dom::array>(json, "a list");
      value.reserve(list.size());
      for (const Element element : list) decode(element, value.emplace_back());
    } else {
      Reader inner(json);
      stored::fields(inner, value);
    }
  }

  template <class T>
  void field(std::string_view key, T& value) {
    decode(at(key), value);
  }
  template <class T>
  void extra(std::string_view key, T& value) {
    if (Element found; object_.at_key(key).get(found) == simdjson::SUCCESS) decode(found, value);
  }
  void object(std::string_view key, const auto& walk) {
    Reader inner(at(key));
    walk(inner);
  }
  void format(int* read = nullptr) {
    int64_t found = 0;
    field("format", found);
    if (found > run_format) {
      throw UserError(fmt::format("the run is in format {}, and this warpsweep reads up to format {}; upgrade it",
                                  found, run_format));
    }
    if (read != nullptr) *read = static_cast<int>(std::max<int64_t>(found, 1));
  }
  void id(std::string_view key, uint64_t& value) {
    const auto text = value_as<std::string_view>(at(key), "an id");
    std::from_chars(text.data(), text.data() + text.size(), value, 16);
    expect(to_hex(value) == text, "an id of 16 hexadecimal digits");
  }

 private:
  [[nodiscard]] Element at(std::string_view key) const {
    Element found;
    if (object_.at_key(key).get(found) != simdjson::SUCCESS) throw MalformedJson(fmt::format("it lacks `{}`", key));
    return found;
  }

  simdjson::dom::object object_;
};

// It lasts until the next call.
Element parse_json(std::string_view text) {
  constexpr std::string_view byte_order_mark = "\xEF\xBB\xBF";
  if (text.starts_with(byte_order_mark)) text.remove_prefix(byte_order_mark.size());
  static simdjson::dom::parser parser;
  Element root;
  if (const simdjson::error_code error = parser.parse(text.data(), text.size()).get(root))
    throw MalformedJson(simdjson::error_message(error));
  return root;
}

}  // namespace

std::optional<uint64_t> leading_case_id(std::string_view line) {
  constexpr size_t digits = 16;
  for (const std::string_view start : {R"({"format":1,"case":")", R"({"format":2,"case":")"}) {
    if (!line.starts_with(start) || line.size() < start.size() + digits) continue;
    const char* first = line.data() + start.size();
    if (uint64_t id = 0; std::from_chars(first, first + digits, id, 16).ptr == first + digits) return id;
  }
  return {};
}

template <class T>
T from_json_text(std::string_view text) {
  T value;
  Reader::decode(parse_json(text), value);
  if constexpr (std::is_same_v<T, Record>) upgrade(value);
  return value;
}

template Batch from_json_text(std::string_view);
template Case from_json_text(std::string_view);
template DeviceInfo from_json_text(std::string_view);
template Job from_json_text(std::string_view);
template Manifest from_json_text(std::string_view);
template Outcome from_json_text(std::string_view);
template Plugin from_json_text(std::string_view);
template Record from_json_text(std::string_view);
template Trial from_json_text(std::string_view);
template Turn from_json_text(std::string_view);

}  // namespace warpsweep
