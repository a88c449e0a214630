#include <nlohmann/json.hpp>
#include <utility>

#include "model/json.hpp"
#include "model/json_fields.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

using Json = nlohmann::ordered_json;

using stored::fields;
using stored::is_a;
using stored::words_for;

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
    if constexpr (is_a<T, std::optional>) {
      if (value) field(key, value);
    } else if (value != T{}) {
      field(key, value);
    }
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

}  // namespace

template <class T>
std::string to_json_text(const T& value, int format) {
  T walked = value;
  return Writer(format).encode(walked).dump(std::is_same_v<T, Manifest> ? 2 : -1, ' ', false,
                                            Json::error_handler_t::replace);
}

template std::string to_json_text(const Batch&, int);
template std::string to_json_text(const Case&, int);
template std::string to_json_text(const Outcome&, int);
template std::string to_json_text(const DeviceInfo&, int);
template std::string to_json_text(const Record&, int);
template std::string to_json_text(const Plugin&, int);
template std::string to_json_text(const Manifest&, int);
template std::string to_json_text(const Job&, int);
template std::string to_json_text(const Trial&, int);
template std::string to_json_text(const Turn&, int);

}  // namespace warpsweep
