// A problem, and one case of it.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace warpsweep {

// An integer, a real or a word.
using Value = std::variant<int64_t, double, std::string>;
std::string to_text(const Value& value);
inline bool is_word(const Value& value) { return std::holds_alternative<std::string>(value); }

struct Setting {
  std::string name;
  Value value;
  auto operator<=>(const Setting&) const = default;
};
// In the order that the plugin declared them.
using Settings = std::vector<Setting>;

// A macro is a knob whose name starts so: "define.TILE".
constexpr std::string_view macro_prefix = "define.";
inline bool is_macro(std::string_view knob) { return knob.starts_with(macro_prefix); }
// For people, and for the compiler: "TILE".
inline std::string short_name(const std::string& knob) { return knob.substr(is_macro(knob) ? macro_prefix.size() : 0); }

template <class Knobs>
std::vector<std::string> short_names_of(const Knobs& knobs) {
  std::vector<std::string> names;
  names.reserve(knobs.size());
  for (const auto& knob : knobs) names.push_back(short_name(knob.name));
  return names;
}

// A problem's parameters without the hash of its data files, which no user gives.
Settings users_parameters(Settings parameters);

// "dtype=f32 rows=64", with the short names.
std::string to_text(const Settings& settings);
// "cols=64,dtype=f32": the same text in whatever order they were declared.
std::string canonical_text(const Settings& settings);

// Wide enough for any shape that a spec can ask for, so that one beyond the device's limits is never narrowed.
struct Dim3 {
  uint64_t x = 1, y = 1, z = 1;

  [[nodiscard]] double volume() const { return double(x) * double(y) * double(z); }
  auto operator<=>(const Dim3&) const = default;
};
inline Dim3 to_dim3(const uint32_t* sides) { return {sides[0], sides[1], sides[2]}; }
// "256", "32x8" or "8x8x4".
std::string to_text(const Dim3& shape);

struct Problem {
  std::string benchmark;
  Settings params;
  bool operator==(const Problem&) const = default;
};

// In canonical text. The grid is "auto", a shape, or an expression in `sms`.
struct Launch {
  std::string grid;
  std::string block;
};

struct Case {
  uint64_t id = 0;
  std::shared_ptr<const Problem> problem;
  std::string variant;
  Settings knobs;
  std::optional<Launch> launch;  // Absent when the variant picks its own shape.
};

// What a case's id is the hash of. docs/results.md defines it, and stored runs depend on it.
std::string canonical_text(const Case& which);

// The same text for the same problem, however its plugin spells and orders the names.
std::string key_of(const Problem& problem);

// For people: "transpose dtype=f32 rows=64", and "padded block=32x8", and the two together.
std::string problem_label(const Problem& problem);
std::string variant_label(const Case& which);
std::string full_label(const Case& which);

}  // namespace warpsweep
