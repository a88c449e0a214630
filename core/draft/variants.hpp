// Drafts a variant for each of a source's kernels and launchers, and for its reference.
#pragma once

#include "draft/entries.hpp"
#include "draft/roles.hpp"

namespace warpsweep {

class DraftedVariants {
 public:
  // `code` is all of the source's, and `kernels` are its kernels. Both must outlive this object, as must `names`.
  DraftedVariants(std::string_view code, const std::vector<DeclaredFunction>& kernels, DraftedNames& names)
      : code_(code), kernels_(&kernels), names_(&names), roles_(code) {}

  // As a `call`, or as `host` if a parameter is a struct, a vector or a tensor map.
  void add_kernel(const DeclaredFunction& kernel);
  void add_launcher(const DeclaredFunction& launcher);
  // Call it last, since it takes its arguments from the other variants. Returns the variant's name.
  std::string add_reference(const DeclaredFunction& reference);

  [[nodiscard]] std::string text() const;

 private:
  struct Drafted {
    const DeclaredFunction* function;
    std::vector<std::string> arguments;
  };

  std::string add(const DeclaredFunction& function, const std::string& value, const std::string& comment = "");
  [[nodiscard]] bool is_number(const Declared& parameter) const;
  [[nodiscard]] bool takes_only_plain_arguments(const DeclaredFunction& kernel) const;
  [[nodiscard]] std::string role_of(const Declared& pointer, const DeclaredFunction& function) const;
  std::string argument_for(const Declared& parameter, const DeclaredFunction& function);
  [[nodiscard]] std::string argument_of_reference(const Declared& parameter) const;
  // "name<TILE>", and the arguments.
  std::pair<std::string, std::string> call_of(const DeclaredFunction& function);

  std::string_view code_;
  const std::vector<DeclaredFunction>* kernels_;
  DraftedNames* names_;
  RoleFinder roles_;
  DraftEntries variants_;
  std::set<std::string> variant_names_;
  std::vector<Drafted> drafted_;
  std::string prepare_;  // Of the variant in hand.
};

}  // namespace warpsweep
