#include "draft/host_code.hpp"

#include <span>

#include "build/users.hpp"
#include "model/regex.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

bool is_pointer(const Declared& parameter) { return contains(parameter.type, '*'); }

// With those within its structs.
size_t pointers_of(const DeclaredFunction& function, std::string_view code) {
  size_t count = 0;
  for (const Declared& parameter : function.parameters) {
    const std::vector<std::string> words = identifiers_in(parameter.type);
    if (contains(words, "char") && std::ranges::count(parameter.type, '*') > 1) return 0;  // A program's arguments.
    count += is_pointer(parameter) ? 1
             : words.empty()       ? 0
                             : static_cast<size_t>(std::ranges::count_if(members_of(code, words.back()), is_pointer));
  }
  return count;
}

std::set<std::string> names_that_launch(std::string_view code) {
  return users_in(code,
                  [](std::string_view text) {
                    return has_any_of(text,
                                      {"<<<", "cudaLaunch", "cuLaunch", "cub::Device", "thrust::", "gemm(", "GemmEx("});
                  })
      .names;
}

}  // namespace

std::vector<DeclaredFunction> launchers_among(const std::vector<DeclaredFunction>& functions, std::string_view code) {
  const std::set<std::string> launching = names_that_launch(code);
  std::vector<DeclaredFunction> launchers = functions;
  // One that copies both ways takes the host's memory, and one that reads a clock is a benchmark of its own.
  std::erase_if(launchers, [&](const DeclaredFunction& one) {
    return !launching.contains(unqualified(one.name)) || pointers_of(one, code) == 0 ||
           (has_any_of(one.body, {"HostToDevice"}) && has_any_of(one.body, {"DeviceToHost"})) ||
           has_any_of(one.body, {"cudaEventElapsedTime", "chrono", "gettimeofday"});
  });
  return launchers;
}

bool have_like_parameters(const DeclaredFunction& one, const DeclaredFunction& other) {
  return one.parameters.size() <= other.parameters.size() &&
         std::ranges::equal(one.parameters, std::span(other.parameters).first(one.parameters.size()), {}, is_pointer,
                            is_pointer);
}

std::optional<DeclaredFunction> likely_reference(const std::vector<DeclaredFunction>& functions,
                                                 const std::vector<DeclaredFunction>& drafted, std::string_view code) {
  static const Regex hint("cpu|host|ref|gold|serial|seq|naive|plain"),
      tester("check|verif|valid|compar|init|fill|rand|print");
  const std::set<std::string> launching = names_that_launch(code);
  std::optional<DeclaredFunction> best;
  int best_score = 0;
  for (const DeclaredFunction& function : functions) {
    const std::string name = lower(unqualified(function.name));
    if (launching.contains(unqualified(function.name)) || std::regex_search(name, tester) ||
        has_any_of(function.body, {"cuda", "cublas"}) || pointers_of(function, code) < (function.returns_value ? 1 : 2))
      continue;
    const bool has_twin =
        !function.returns_value && std::ranges::any_of(drafted, std::bind_front(have_like_parameters, function));
    const int score = 2 * int{std::regex_search(name, hint)} + int{has_twin};
    if (score <= best_score) continue;
    best = function;
    best_score = score;
  }
  return best;
}

std::string without_place(const std::string& name) {
  static const Regex mark("^(d|h|dev|host|g)_|_(d|h|dev|host|gpu|cpu|ref)$");
  return lower(std::regex_replace(name, mark, ""));
}

}  // namespace warpsweep
