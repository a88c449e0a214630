// For libFuzzer: any text can be scanned as C++, as a compiler's messages, as a make rule or as a run's build
// conditions.
#include <cstdlib>

#include "build/conditions.hpp"
#include "build/diagnostics.hpp"
#include "build/includes.hpp"
#include "build/scan.hpp"
#include "build/units.hpp"
#include "build/users.hpp"

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  using namespace warpsweep;
  const std::string text(data, size);
  const std::string code = without_disabled_code(without_comments(text));
  if (code.size() != text.size()) std::abort();  // Every place must stay where it was.
  for (const Directive& directive : directives_in(code))
    std::ignore = std::pair(directive.quoted_file(), directive.macro());
  uses_of_names(code);
  macros_tested_in(code);
  kernels_in(code);
  host_functions_in(code);
  members_of(code, "Shape");
  constants_in(code);
  definitions_in(code);
  names_at_file_scope(code);
  named_numbers_in(code);
  users_in(code, [](std::string_view part) { return find_word(part, "TILE") != std::string_view::npos; });
  const Source two_files{
      .files = {{"first.cu", "", text.substr(0, size / 2)}, {"second.cu", "", text.substr(size / 2)}},
      .further_files = {"second.cu"}};
  has_device_code(*units_for(std::make_shared<Source>(two_files), {"launch"}, Need::definitions).own);

  first_error(text, {{"TILE", "4"}}, "nvcc");
  missing_header(text);
  undefined_names(text);
  files_in_rule(text);
  changes_between(conditions_from_lines(text), {});
  return 0;
}
