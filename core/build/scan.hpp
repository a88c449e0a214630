// What can be told from C++ source without preprocessing it.
#pragma once

#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

namespace warpsweep {

// The text with each comment turned to spaces, so that every place stays where it was. The rest take such `code`.
std::string without_comments(std::string text);

// Where the name next stands as a whole word, or npos.
size_t find_word(std::string_view code, std::string_view name, size_t from = 0);
std::vector<std::string> identifiers_in(std::string_view code);

// Its views lie within the code.
struct Directive {
  std::string_view whole;  // With the lines that continue it.
  std::string_view name;   // "include".
  std::string_view rest;
  int line = 0;

  // The first file that it names, with its quotes or angle brackets. Empty if it names none.
  [[nodiscard]] std::string_view quoted_file() const;
  // The name that it starts with, unless that is a function-like macro's.
  [[nodiscard]] std::string_view macro() const;
};
std::vector<Directive> directives_in(std::string_view code);
// With what stands under `#if 0` turned to spaces.
std::string without_disabled_code(std::string code);

// How the code uses a macro, apart from defining it.
struct MacroUses {
  bool is_tested = false;  // By #ifdef, #ifndef or `defined`.
  bool is_read = false;
};
// For every name in the code.
std::map<std::string, MacroUses> uses_of_names(std::string_view code);

// The names in the conditions of #if and its kin, each once, but for those of the compiler and the toolkit.
std::vector<std::string> macros_tested_in(std::string_view code);

// A parameter of a kernel or of its template, a variable, or a macro.
struct Declared {
  std::string type, name;
  std::string value{};   // Its default, or initial value.
  std::string extent{};  // An array's count of elements: "9 * 9".

  [[nodiscard]] bool is_type_parameter() const { return type == "typename" || type == "class"; }
};

// "scale" for "outer::inner::scale".
inline std::string unqualified(const std::string& name) { return name.substr(name.rfind(':') + 1); }
// "outer::inner::" for the same. Empty at file scope.
inline std::string scope_of(const std::string& name) { return name.substr(0, name.rfind(':') + 1); }
inline std::string without_template_arguments(const std::string& name) { return name.substr(0, name.find('<')); }
// A name may leave out its namespaces, as it may after a `using`.
bool is_named(const std::string& whole, const std::string& name);

// A kernel, or a function of the host.
struct DeclaredFunction {
  std::string name;  // With its namespaces.
  std::vector<Declared> template_parameters, parameters;
  std::string body;
  bool returns_value = false;
};
// The code within the kernel's namespaces, where the names in the kernel's signature are known.
std::string in_namespaces_of(const DeclaredFunction& kernel, const std::string& code);
// Each name once. One that a macro declares is missed.
std::vector<DeclaredFunction> kernels_in(std::string_view code);
// The functions of the host that it defines, but for `main` and for classes' own.
std::vector<DeclaredFunction> host_functions_in(std::string_view code);
// The members of a struct that has nothing but plain members. None for any other type.
std::vector<Declared> members_of(std::string_view code, const std::string& type);
// The __constant__ variables that have no initial value.
std::vector<Declared> constants_in(std::string_view code);
// The macros that it defines, but for function-like ones.
std::vector<Declared> definitions_in(std::string_view code);
// A function, class or variable that lies within no other.
struct FileScopePart {
  std::string head;  // The text outside its brackets, in which `()` stands for each list of parameters.
  std::string parameters, body;
  size_t begin = 0, end = 0;  // Its place in the code.

  // The names that it declares. None for an operator, or for a class with no name.
  [[nodiscard]] std::vector<std::string> names() const;
};
std::vector<FileScopePart> parts_at_file_scope(std::string_view code);
// The macros, and the names that stand outside every function, class and list of parameters.
std::set<std::string> names_at_file_scope(std::string_view code);
// The `const` and `constexpr` variables that have an initial value.
std::vector<Declared> named_numbers_in(std::string_view code);

}  // namespace warpsweep
