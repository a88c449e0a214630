// The parameters, knobs and buffers of a draft, which its variants share.
#pragma once

#include <map>
#include <optional>
#include <set>

#include "build/scan.hpp"

namespace warpsweep {

struct DraftEntry {
  std::string name, value;
  std::string comment{};
};
using DraftEntries = std::vector<DraftEntry>;

// YAML for the entries. Empty if there are none.
std::string section(const std::string& heading, const std::string& indent, const DraftEntries& entries);

// Each `for_` function adds the entry that a declaration needs, unless there is one, and returns its name in the spec.
class DraftedNames {
 public:
  // Comes before each function's parameters.
  std::vector<std::string> for_template(const DeclaredFunction& function);
  std::string for_number(const Declared& parameter);
  // For a choice among ways to solve the problem, which is no size.
  std::string for_choice(const Declared& parameter, const std::string& comment);
  std::string for_pointer(const Declared& parameter, const std::string& role);
  void add_constant(const Declared& constant);

  // The buffer, or else the parameter, whose name differs from this one at most in a mark such as `d_`.
  [[nodiscard]] std::optional<std::string> name_like(const Declared& parameter) const;
  // False if `name` is a buffer of another type than the parameter points to.
  [[nodiscard]] bool suits(const std::string& name, const Declared& parameter) const;
  // "f32" or "dtype"; or for any other type, the mark that it is left to fill in.
  [[nodiscard]] std::string type_word(const Declared& declared) const;

  [[nodiscard]] std::string text() const;
  [[nodiscard]] std::string emulator_text() const;

 private:
  std::string add_entry(DraftEntries& entries, DraftEntry entry, const std::string& likeness);
  std::string add_entry(DraftEntries& entries, const DraftEntry& entry) {
    return add_entry(entries, entry, entry.value);
  }
  std::string for_template(const Declared& parameter, const DeclaredFunction& kernel);
  void settle_dtype(const std::string& type);

  DraftEntries params_, knobs_, buffers_;
  std::map<std::tuple<const DraftEntries*, std::string, std::string>, std::string> shared_names_;
  std::set<std::string> exact_names_, dtypes_;
  std::set<std::pair<bool, std::string>> loose_names_;  // Whether it is a buffer, and the name in lower case.
  std::map<std::string, std::string> buffer_types_;     // By the name in the source.
  std::map<std::string, std::pair<std::string, size_t>> buffer_roles_;  // With the place in `buffers_`.
  std::vector<std::string> type_parameters_, sizes_;
};

}  // namespace warpsweep
