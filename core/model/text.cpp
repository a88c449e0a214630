#include "model/text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/core/demangle.hpp>
#include <cctype>
#include <numeric>
#include <sstream>

namespace warpsweep {
namespace {

char lower_letter(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t j = 0; j < b.size(); ++j) {
      const size_t replaced = diagonal + (lower_letter(letter) == lower_letter(b[j]) ? 0 : 1);
      diagonal = row[j + 1];
      row[j + 1] = std::min({replaced, row[j] + 1, row[j + 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string lower(std::string_view text) {
  std::string lowered(text);
  std::ranges::transform(lowered, lowered.begin(), lower_letter);
  return lowered;
}

bool same_name(std::string_view a, std::string_view b) {
  return std::ranges::equal(a, b, {}, lower_letter, lower_letter);
}

std::string_view trimmed(std::string_view text) {
  constexpr std::string_view blanks = " \t\r\n";
  const size_t first = text.find_first_not_of(blanks);
  return first == std::string_view::npos ? "" : text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string joined;
  for (size_t i = 0; i < parts.size(); ++i) joined.append(i == 0 ? "" : separator).append(parts[i]);
  return joined;
}

std::vector<std::string> split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  for (size_t start = text.find_first_not_of(separators); start != std::string_view::npos;) {
    const size_t end = text.find_first_of(separators, start);
    parts.emplace_back(text.substr(start, end - start));
    start = text.find_first_not_of(separators, end);
  }
  return parts;
}

bool has_any_of(std::string_view text, std::initializer_list<std::string_view> phrases) {
  return std::ranges::any_of(phrases, [&](std::string_view phrase) { return text.find(phrase) != text.npos; });
}

bool is_identifier(std::string_view text) {
  const auto is_allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !text.empty() && text.find_first_of("0123456789") != 0 && std::ranges::all_of(text, is_allowed);
}

std::optional<bool> truth_of(std::string_view word) {
  if (contains(std::array{"true", "yes", "on", "1"}, lower(word))) return true;
  if (contains(std::array{"false", "no", "off", "0"}, lower(word))) return false;
  return {};
}

std::string counted(uint64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string suggest(std::string_view name, const std::vector<std::string>& known) {
  if (known.empty()) return "there are none to choose from";
  const auto nearest = std::ranges::min_element(known, {}, [&](const auto& one) { return edit_distance(name, one); });
  if (edit_distance(name, *nearest) <= std::min<size_t>(3, std::max(name.size(), nearest->size()) / 2)) {
    return fmt::format("did you mean `{}`?", *nearest);
  }
  std::vector<std::string> distinct;
  for (const std::string& one : known) {
    if (!contains(distinct, one)) distinct.push_back(one);
  }
  return "choose from " + join(distinct, ", ");
}

uint64_t hash_of(std::string_view bytes) {
  uint64_t hash = 0xcbf29ce484222325;
  for (const char byte : bytes) hash = (hash ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
  return hash;
}

std::string to_hex(uint64_t hash) { return fmt::format("{:016x}", hash); }

std::string plain_label(const std::string& label) {
  if (!label.starts_with("_Z")) return label;
  const std::string whole = boost::core::demangle(label.c_str());
  std::string name;
  if (whole == label) {
    // The demangler gives up on a very long name, such as CUTLASS's. Each part of a name follows its length.
    std::istringstream parts(label.substr(std::min(label.find_first_of("123456789"), label.size())));
    for (size_t length = 0; parts >> length && length < label.size();)
      parts.read((name = std::string(length, ' ')).data(), std::streamsize(length));
    return name.empty() ? label : name;
  }
  int depth = 0;
  for (const char c : whole) {
    if (c == '<' || c == '(') ++depth;
    if (depth == 0) name += c;
    if (c == '>' || c == ')') --depth;
  }
  return name.substr(name.find_last_of(": ") + 1);
}

}  // namespace warpsweep
