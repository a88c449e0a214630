#include "draft/variants.hpp"

#include <fmt/format.h>

#include "described/call/kernel.hpp"
#include "draft/host_code.hpp"
#include "model/regex.hpp"
#include "model/text.hpp"
#include "spec/buffers.hpp"

namespace warpsweep {
namespace {

const std::string mark(to_fill_in);

// With no `const`, `&` or `*`.
std::string bare_type(const Declared& declared) {
  std::vector<std::string> words = split(declared.type, " &*");
  std::erase_if(words, [](const std::string& word) { return word == "const" || word == "struct"; });
  return join(words, " ");
}

std::string with_template_arguments(const DeclaredFunction& function, const std::vector<std::string>& arguments) {
  return function.name + (arguments.empty() ? "" : "<" + join(arguments, ", ") + ">");
}

}  // namespace

// An enum counts, since a `call` takes its number.
bool DraftedVariants::is_number(const Declared& parameter) const {
  static const Regex vector(R"(.*[a-z][1-4]|.*bfloat162)");
  const std::string type = bare_type(parameter);
  if (names_->type_word(parameter) != mark)
    return find_element_type(element_type_word(type)) != nullptr || !std::regex_match(type, vector);
  const std::string name = type.substr(type.find_last_of(": ") + 1);
  return is_identifier(name) &&
         std::regex_search(code_.begin(), code_.end(), Regex(R"(\benum\s+(class\s+|struct\s+)?)" + name + R"(\b)"));
}

bool DraftedVariants::takes_only_plain_arguments(const DeclaredFunction& kernel) const {
  return std::ranges::all_of(kernel.parameters,
                             [&](const Declared& one) { return contains(one.type, '*') || is_number(one); });
}

// A launcher only passes a pointer on, most often to a kernel's parameter of a like name.
std::string DraftedVariants::role_of(const Declared& pointer, const DeclaredFunction& function) const {
  std::string own = roles_.role_of(pointer, function);
  std::set<std::string> roles;
  for (const DeclaredFunction& kernel : *kernels_) {
    if (own != mark || find_word(function.body, unqualified(kernel.name)) == std::string::npos) continue;
    for (const Declared& parameter : kernel.parameters) {
      if (contains(parameter.type, '*') && without_place(parameter.name) == without_place(pointer.name))
        roles.insert(roles_.role_of(parameter, kernel));
    }
  }
  return roles.size() == 1 ? *roles.begin() : own;
}

std::string DraftedVariants::argument_for(const Declared& parameter, const DeclaredFunction& function) {
  static const Regex threads("block_?(size|dim)|(num_?|n)?threads(_?per_?block)?");
  const std::string type = bare_type(parameter);
  const std::string& name = parameter.name;
  const bool is_kernel = contains(names_of(*kernels_), function.name);
  if (type == "cudaStream_t") return "stream";
  if (name.empty()) return mark;
  if (type == "cublasHandle_t") {
    prepare_ += fmt::format("cublasHandle_t {0}; cublasCreate(&{0}); cublasSetStream({0}, stream); ", name);
    return name;
  }
  if (type == "CUtensorMap" && !contains(parameter.type, '*')) {
    prepare_ += fmt::format("CUtensorMap {0}; cuTensorMapEncodeTiled(&{0}, {1}); ", name, mark);
    return name;
  }
  if (contains(parameter.type, '*')) return names_->for_pointer(parameter, role_of(parameter, function));
  if (!is_kernel && type == "dim3") return lower(name).find("grid") != std::string::npos ? "grid" : "block";
  if (!is_kernel && std::regex_match(lower(name), threads)) return "block.x";
  const bool is_in_call = is_kernel && takes_only_plain_arguments(function);
  if (!is_in_call && is_number(parameter) && names_->type_word(parameter) == mark)
    return names_->for_choice(parameter, fmt::format("An enumerator of {}, as C++ writes it.", type));
  if (!is_kernel && std::regex_search(function.body, Regex(R"(switch\s*\(\s*)" + name + R"(\s*\))")))
    return names_->for_choice(parameter, "");
  if (is_number(parameter)) return names_->for_number(parameter);
  std::vector<std::string> members;
  for (const Declared& member : members_of(code_, type))
    members.push_back(bare_type(member) == type ? mark : argument_for(member, function));
  // With no name, the struct needs no namespace either.
  return members.empty() ? type + "{" + mark + "}" : "{" + join(members, ", ") + "}";
}

std::pair<std::string, std::string> DraftedVariants::call_of(const DeclaredFunction& function) {
  std::string name = with_template_arguments(function, names_->for_template(function));
  std::vector<std::string>& arguments = drafted_.emplace_back(Drafted{&function}).arguments;
  for (const Declared& parameter : function.parameters) arguments.push_back(argument_for(parameter, function));
  return {name, join(arguments, ", ")};
}

std::string DraftedVariants::add(const DeclaredFunction& function, const std::string& value,
                                 const std::string& comment) {
  std::string name = unqualified(function.name);
  while (is_reserved(name) || !variant_names_.insert(lower(name)).second) name += "_";
  const std::string prepare = prepare_.empty() ? "" : fmt::format("prepare: \"{}\", ", trimmed(prepare_));
  variants_.push_back({name, "{" + prepare + value + "}", comment});
  prepare_.clear();
  return name;
}

void DraftedVariants::add_kernel(const DeclaredFunction& kernel) {
  const auto [name, arguments] = call_of(kernel);
  const bool has_shared = roles_.has_dynamic_shared(kernel);
  add(kernel, takes_only_plain_arguments(kernel)
                  ? fmt::format("call: \"{0}({1})\", threads: {2}, block: {2}{3}", name, arguments, mark,
                                has_shared ? ", shared: " + mark : "")
                  : fmt::format("host: \"{0}<<<grid, block, {3}, stream>>>({1})\", threads: {2}, block: {2}", name,
                                arguments, mark, has_shared ? mark : "0"));
}

void DraftedVariants::add_launcher(const DeclaredFunction& launcher) {
  const auto [name, arguments] = call_of(launcher);
  const std::vector<std::string> words = identifiers_in(arguments);
  add(launcher,
      fmt::format("host: \"{}({})\"{}{}", name, arguments, contains(words, "grid") ? ", threads: " + mark : "",
                  contains(words, "block") ? ", block: " + mark : ""));
}

std::string DraftedVariants::argument_of_reference(const Declared& parameter) const {
  std::vector<std::string> members;
  for (const Declared& member : members_of(code_, bare_type(parameter)))
    members.push_back(names_->name_like(member).value_or(mark));
  if (members.empty() || contains(parameter.type, '*')) return names_->name_like(parameter).value_or(mark);
  return "{" + join(members, ", ") + "}";
}

// Where the names do not tell, the order of a like function's arguments does.
std::string DraftedVariants::add_reference(const DeclaredFunction& reference) {
  std::vector<std::string> arguments =
      transformed(reference.parameters, [&](const Declared& parameter) { return argument_of_reference(parameter); });
  const auto twin = std::ranges::find_if(
      drafted_, [&](const Drafted& one) { return have_like_parameters(reference, *one.function); });
  for (size_t i = 0; i < arguments.size() && twin != drafted_.end(); ++i) {
    const std::string& twins = twin->arguments[i];
    if (arguments[i] == mark && !contains(arguments, twins) && names_->suits(twins, reference.parameters[i]) &&
        twins != "block.x" && twins != "stream")
      arguments[i] = twins;
  }
  return add(reference,
             fmt::format("cpu: \"{}{}({})\"", reference.returns_value ? mark + "[0] = " : "", reference.name,
                         join(arguments, ", ")),
             "A guess at the reference. Check its arguments.");
}

std::string DraftedVariants::text() const {
  return section("  variants:  # `threads: n x n` gives a grid that covers them; a block is `256` or `32x8`.", "    ",
                 variants_);
}

}  // namespace warpsweep
