#include "model/json.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>
#include <utility>

#include "model/error.hpp"
#include "model/json_fields.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

using Json = nlohmann::ordered_json;

using stored::fields;
using stored::words_for;

template <class T, template <class...> class Template>
constexpr bool is_a = false;
template <class... Arguments, template <class...> class Template>
constexpr bool is_a<Template<Arguments...>, Template> = true;

class Writer {
 public:
  explicit Writer(int format) : format_(format) {}

  template <class T>
  Json encode(T& value) const {
    if constexpr (std::is_arithmetic_v<T> || std::is_same_v<T, std::string> || std::is_same_v<T, Metrics>) {
      return Json(value);
    } else if constexpr (std::is_enum_v<T>) {
      return std::string(words_for(value).at(static_cast<size_t>(value)));
    } else if constexpr (std::is_same_v<T, Value>) {
      return std::visit([](const auto& held) { return Json(held); }, value);
    } else if constexpr (std::is_same_v<T, Dim3>) {
      return Json::array({value.x, value.y, value.z});
    } else if constexpr (std::is_same_v<T, Settings>) {
      Json object = Json::object();
      for (Setting& setting : value) object[setting.name] = encode(setting.value);
      return object;
    } else if constexpr (is_a<T, std::optional>) {
      return encode(*value);
    } else if constexpr (is_a<T, std::vector>) {
      Json array = Json::array();
      for (auto& element : value) array.push_back(encode(element));
      return array;
    } else {
      Writer inner(format_);
      fields(inner, value);
      return std::move(inner.json_);
    }
  }

  template <class T>
  void field(const char* key, T& value) {
    json_[key] = encode(value);
  }
  template <class T>
  void extra(const char* key, T& value) {
    if (value != T{}) field(key, value);
  }
  void object(const char* key, const auto& walk) {
    Writer inner(format_);
    walk(inner);
    json_[key] = std::move(inner.json_);
  }
  void format(int* /*read*/ = nullptr) { json_["format"] = format_; }
  void id(const char* key, uint64_t value) { json_[key] = to_hex(value); }

 private:
  int format_;
  Json json_ = Json::object();
};

class Reader {
 public:
  explicit Reader(const Json& json) : json_(&expect(json, json.is_object(), "an object")) {}

  template <class T>
  static void decode(const Json& json, T& value) {
    if constexpr (std::is_same_v<T, bool> || std::is_same_v<T, double> || std::is_same_v<T, std::string>) {
      json.get_to(value);
    } else if constexpr (std::is_integral_v<T>) {
      const bool fits = json.is_number_unsigned() ? std::in_range<T>(json.get<uint64_t>())
                                                  : json.is_number_integer() && std::in_range<T>(json.get<int64_t>());
      expect(json, fits, "a whole number in range").get_to(value);
    } else if constexpr (std::is_enum_v<T>) {
      const auto words = words_for(value);
      const auto found = std::ranges::find(words, json.get<std::string>());
      expect(json, found != words.end(), "a known word");
      value = static_cast<T>(found - words.begin());
    } else if constexpr (std::is_same_v<T, Value>) {
      if (json.is_number_integer()) return decode(json, value.template emplace<int64_t>());
      value = json.is_number() ? Value(json.get<double>()) : Value(json.get<std::string>());
    } else if constexpr (std::is_same_v<T, Dim3>) {
      decode(json.at(0), value.x);
      decode(json.at(1), value.y);
      decode(json.at(2), value.z);
    } else if constexpr (std::is_same_v<T, Settings>) {
      for (const auto& item : expect(json, json.is_object(), "an object").items()) {
        decode(item.value(), value.emplace_back(Setting{item.key(), {}}).value);
      }
    } else if constexpr (std::is_same_v<T, Metrics>) {
      for (const auto& item : expect(json, json.is_object(), "an object").items())
        decode(item.value(), value[item.key()]);
    } else if constexpr (is_a<T, std::optional>) {
      decode(json, value.emplace());
    } else if constexpr (is_a<T, std::vector>) {
      for (const Json& element : expect(json, json.is_array(), "a list")) decode(element, value.emplace_back());
    } else {
      Reader inner(json);
      fields(inner, value);
    }
  }

  template <class T>
  void field(const char* key, T& value) {
    decode(json_->at(key), value);
  }
  template <class T>
  void extra(const char* key, T& value) {
    if (json_->contains(key)) field(key, value);
  }
  void object(const char* key, const auto& walk) {
    Reader inner(json_->at(key));
    walk(inner);
  }
  void format(int* read = nullptr) {
    int64_t found = 0;
    field("format", found);
    if (found > latest_run_format) {
      throw UserError(fmt::format("the run is in format {}, and this warpsweep reads up to format {}; upgrade it",
                                  found, latest_run_format));
    }
    if (read != nullptr) *read = static_cast<int>(std::max<int64_t>(found, first_run_format));
  }
  void id(const char* key, uint64_t& value) {
    const auto text = json_->at(key).get<std::string>();
    std::from_chars(text.data(), text.data() + text.size(), value, 16);
    expect(json_->at(key), to_hex(value) == text, "16 hexadecimal digits");
  }

 private:
  static const Json& expect(const Json& json, bool holds, const char* what) {
    if (!holds) throw MalformedJson(fmt::format("found a value of type {} where {} belongs", json.type_name(), what));
    return json;
  }

  const Json* json_;
};

// The library copies nested values by recursion, with no limit of its own.
void require_shallow(std::string_view text) {
  constexpr int deepest = 64;
  int depth = 0;
  bool in_string = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '\\') ++i;
    if (c == '"') in_string = !in_string;
    if (!in_string) depth += static_cast<int>(c == '[' || c == '{') - static_cast<int>(c == ']' || c == '}');
    if (depth > deepest) throw MalformedJson(fmt::format("it nests more than {} levels deep", deepest));
  }
}

}  // namespace

template <class T>
std::string to_json_text(const T& value, int format) {
  T walked = value;
  return Writer(format).encode(walked).dump(std::is_same_v<T, Manifest> ? 2 : -1, ' ', false,
                                            Json::error_handler_t::replace);
}

template <class T>
T from_json_text(std::string_view text) {
  // The parser would take a zero byte for the end, and accept whatever followed it.
  if (text.find('\0') != std::string_view::npos) throw MalformedJson("it holds a zero byte");
  require_shallow(text);
  try {
    T value;
    Reader::decode(Json::parse(text), value);
    return value;
  } catch (const Json::exception& error) {
    throw MalformedJson(error.what());
  }
}

template std::string to_json_text(const Case&, int);
template std::string to_json_text(const Outcome&, int);
template std::string to_json_text(const DeviceInfo&, int);
template std::string to_json_text(const Record&, int);
template std::string to_json_text(const Plugin&, int);
template std::string to_json_text(const Manifest&, int);
template std::string to_json_text(const Job&, int);
template std::string to_json_text(const Turn&, int);
template Turn from_json_text(std::string_view);
template Case from_json_text(std::string_view);
template Outcome from_json_text(std::string_view);
template DeviceInfo from_json_text(std::string_view);
template Record from_json_text(std::string_view);
template Plugin from_json_text(std::string_view);
template Manifest from_json_text(std::string_view);
template Job from_json_text(std::string_view);

}  // namespace warpsweep
