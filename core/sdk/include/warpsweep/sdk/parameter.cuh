// A parameter or knob: a field of the benchmark that the spec sets.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <deque>
#include <functional>
#include <initializer_list>
#include <limits>
#include <optional>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <vector>

#include "../abi.h"
#include "file.cuh"

namespace ws {
namespace detail {

// Keeps what the C descriptions point to.
class Arena {
 public:
  const char* text(std::string text) { return texts_.emplace_back(std::move(text)).c_str(); }
  const ws_value* word(const std::string& word) { return keep({sizeof(ws_value), WS_WORD, 0, 0, text(word)}); }

  template <class Field>
  const ws_value* value(const Field& value) {
    if constexpr (std::is_same_v<Field, std::string>) {
      return word(value);
    } else if constexpr (std::is_floating_point_v<Field>) {
      return keep({sizeof(ws_value), WS_REAL, 0, shortest(value), nullptr});
    } else if constexpr (std::is_unsigned_v<Field>) {
      const auto clamped = std::min<uint64_t>(value, std::numeric_limits<int64_t>::max());
      return keep({sizeof(ws_value), WS_INTEGER, int64_t(clamped), 0, nullptr});
    } else {
      return keep({sizeof(ws_value), WS_INTEGER, int64_t(value), 0, nullptr});
    }
  }

 private:
  const ws_value* keep(const ws_value& value) { return &values_.emplace_back(value); }

  // The double that is written like `value`, so that a default of 0.1f is the 0.1 of a spec.
  template <class Real>
  static double shortest(Real value) {
    std::array<char, 64> digits{};
    const char* end = std::to_chars(digits.data(), digits.data() + digits.size(), value).ptr;
    double widened = 0;
    std::from_chars(digits.data(), end, widened);
    return widened;
  }

  std::deque<std::string> texts_;
  std::deque<ws_value> values_;
};

template <class Benchmark>
struct Setting {
  ws_parameter table{};
  std::vector<const ws_value*> choices;
  std::function<void(Benchmark&, const ws_value&)> assign;
};

}  // namespace detail

// Its default is the field's initial value. A field may be a number, a std::string, an enum, a bool or a File.
template <class Benchmark, class Field>
class Parameter {
 public:
  using Member = Field Benchmark::*;

  Parameter(detail::Arena& arena, detail::Setting<Benchmark>& setting, Member field)
      : arena_(&arena), setting_(&setting), field_(field) {
    if constexpr (std::is_same_v<Field, bool>) {
      names({"false", "true"});
    } else if constexpr (std::is_same_v<Field, File>) {
      setting.table.flags = WS_FILE_PARAMETER;
      setting.table.preset = arena.word((Benchmark{}.*field).name);
      setting.assign = [field](Benchmark& benchmark, const ws_value& value) { benchmark.*field = File{value.word}; };
    } else if constexpr (std::is_arithmetic_v<Field> || std::is_same_v<Field, std::string>) {
      setting.table.preset = arena.value(Benchmark{}.*field);
      setting.assign = [field](Benchmark& benchmark, const ws_value& value) { benchmark.*field = from(value); };
      if constexpr (std::is_arithmetic_v<Field>) {
        min(std::numeric_limits<Field>::lowest()).max(std::numeric_limits<Field>::max());
      }
    } else {
      static_assert(std::is_enum_v<Field>,
                    "a parameter's field must be a number, a std::string, an enum, a bool or a ws::File");
    }
  }

  Parameter min(Field least) {
    setting_->table.min = arena_->value(least);
    return *this;
  }
  Parameter max(Field most) {
    setting_->table.max = arena_->value(most);
    return *this;
  }

  // The only values allowed. A std::string needs them.
  Parameter choices(std::initializer_list<Field> allowed) {
    static_assert(!std::is_enum_v<Field>, "give an enum's choices with names()");
    for (const Field& choice : allowed) setting_->choices.push_back(arena_->value(choice));
    return *this;
  }

  // The words for an enum's values 0, 1, 2...
  Parameter names(const std::vector<std::string>& words) {
    static_assert(std::is_enum_v<Field> || std::is_same_v<Field, bool>, "names() is for enums; use choices()");
    setting_->choices.clear();
    for (const std::string& word : words) setting_->choices.push_back(arena_->word(word));
    const auto preset = size_t(Benchmark{}.*field_);
    setting_->table.preset = preset < words.size() ? setting_->choices[preset] : nullptr;
    setting_->assign = [field = field_, words](Benchmark& benchmark, const ws_value& value) {
      benchmark.*field = Field(std::find(words.begin(), words.end(), value.word) - words.begin());
    };
    return *this;
  }

  [[nodiscard]] const detail::Setting<Benchmark>* setting() const { return setting_; }

 private:
  static Field from(const ws_value& value) {
    if constexpr (std::is_same_v<Field, std::string>) {
      return value.word;
    } else if constexpr (std::is_floating_point_v<Field>) {
      return Field(value.real);
    } else {
      return Field(value.integer);
    }
  }

  detail::Arena* arena_;
  detail::Setting<Benchmark>* setting_;
  Member field_;
};

}  // namespace ws
