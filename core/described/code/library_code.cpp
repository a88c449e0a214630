#include "described/code/library_code.hpp"

#include <fmt/format.h>

#include <bit>

#include "build/scan.hpp"
#include "build/source.hpp"
#include "described/code/constant_names.hpp"
#include "described/generated_code.hpp"
#include "model/regex.hpp"
#include "model/text.hpp"
#include "plan/macros.hpp"

namespace warpsweep {
namespace {

// It is C++11, and every name starts with ws_, since the source's flags and macros hold here too. Each launch gets its
// own copy of the spec's values, so that it may swap two pointers or take a number's address, as a launcher does.
constexpr std::string_view function_template = R"(
extern "C" void ws_generated(const unsigned long long* ws_words, void (*ws_ready)(void (*)(void*), void*)) {{
{declarations}{{
{prepare};
auto ws_launch = [&] {{ [&{copies}]() mutable {{
{statements};
}}(); }};
ws_ready([](void* ws_closure) {{ (*static_cast<decltype(ws_launch)*>(ws_closure))(); }}, &ws_launch);
}}}}
)";

// The compiler's names for the two pieces of the spec.
const std::string prepare_file = generated_file + std::string("_prepare");
const std::string statements_file = generated_file + std::string("_statements");

// The #include lines for the commonest of the libraries' names, since there is seldom room for one in a line of YAML.
std::string usual_includes_for(const std::string& code) {
  static const auto headers = std::to_array<std::pair<Regex, const char*>>(
      {{Regex(R"(std::\w*(sort|min|max|fill|copy|shuffle|swap|reverse|bound|unique\b|transform))"), "algorithm"},
       {Regex(R"(std::(accumulate|iota|partial_sum|inner_product|\w+_scan))"), "numeric"},
       {Regex(R"(std::(mt19937|\w+_distribution|\w*random_))"), "random"},
       {Regex(R"(std::vector)"), "vector"},
       {Regex(R"(std::(make_)?(unique|shared))"), "memory"},
       {Regex(R"(std::\w+_(error|argument))"), "stdexcept"},
       {Regex(R"(\bf?printf\b)"), "cstdio"},
       {Regex(R"(\bcublas(Create|[SDH]gemm|Gemm))"), "cublas_v2.h"}});
  std::string includes;
  for (const auto& [names, header] : headers) {
    if (std::regex_search(code, names)) includes += fmt::format("#include <{}>\n", header);
  }
  return includes;
}

// A name of the code's whose value is passed when the code runs.
struct PassedName {
  Text name;
  std::string type;
};

class CodeWriter {
 public:
  // A type must not depend on the device or the grid, which are not known when the code is built.
  CodeWriter(const CaseValues& values, const SpecCode& code)
      : described_(&values.described()),
        code_(&code),
        compiled_(*described_, values.which()),
        assumed_(*described_, values.which(), assumed_sms, Dim3{}),
        units_(&units_of(*described_, code)) {
    const std::set<std::string>& constants = described_->constant_names(code, *units_->own);
    for (const Text& name : code.names()) add(name, constants.contains(name.text.substr(0, name.text.find('.'))));
  }

  [[nodiscard]] const Units& units() const { return *units_; }
  [[nodiscard]] const std::vector<PassedName>& passed() const { return passed_; }

  [[nodiscard]] std::string text(const std::vector<MacroValue>& macros) const {
    std::string declarations = constants_;
    std::string copies;
    for (const auto& [name, type] : passed_) {
      const std::string own = name_in_cpp(name.text);
      declarations += fmt::format("#undef {1}\n{0} {1} = {2};\n", type, own,
                                  type == "dim3"     ? "dim3(ws_words[0], ws_words[1], ws_words[2]); ws_words += 3"
                                  : type == "double" ? "*(const double*)ws_words++"
                                                     : fmt::format("({})*ws_words++", type));
      copies += ", " + own;
    }
    std::string includes = usual_includes_for(code_->whole());
    const std::string function =
        fmt::format(function_template, fmt::arg("declarations", declarations), fmt::arg("copies", copies),
                    fmt::arg("prepare", piece(code_->prepare.value_or(Text{}), prepare_file, includes)),
                    fmt::arg("statements", piece(code_->statements, statements_file, includes)));
    return includes_for(function, macros) + hidden_from(names_of(macros), includes) + function;
  }

 private:
  static const Units& units_of(const Described& described, const SpecCode& code) {
    std::vector<std::string> names = identifiers_in(without_comments(code.whole()));
    std::erase_if(names, [&](const std::string& name) {
      return described.has_value_named(name) || described.buffer_named(name) != nullptr;
    });
    return described.units(names, Need::declarations);
  }

  static std::string name_in_cpp(const std::string& name) {
    return name.ends_with(".size") ? "ws_size_of_" + name.substr(0, name.find('.')) : name;
  }

  [[nodiscard]] bool is_size(const std::string& name) const {
    return name.ends_with(".size") && described_->buffer_named(name.substr(0, name.find('.'))) != nullptr;
  }

  // A whole number is an `int`, as a literal would be. But where a buffer is too large for an `int` to count, so may
  // a product of parameters be.
  [[nodiscard]] std::string type_of(const Value& number) const {
    if (std::holds_alternative<double>(number)) return "double";
    const auto is_huge = [&](const BufferDescription& buffer) {
      return buffer.role != BufferDescription::Role::scratch && assumed_.size_of(buffer) > INT32_MAX;
    };
    const bool fits = std::in_range<int32_t>(std::get<int64_t>(number));
    return fits && std::ranges::none_of(described_->description.buffers, is_huge) ? "int" : "long long";
  }

  void add_value(const Text& name, bool is_constant) {
    const Value value = assumed_.of(name);
    const std::string own = name_in_cpp(name.text);
    const auto in_cpp = [&](const Value& one) { return cpp_text(one, described_->benchmark, compiled_.which()); };
    if (is_word(value)) {
      if (find_element_type(to_text(value)) == nullptr) replacements_[name.text] = in_cpp(value);
      if (!replacements_.contains(name.text)) constants_ += fmt::format("typedef {} {};\n", in_cpp(value), own);
    } else if (is_constant) {
      constants_ +=
          fmt::format("#undef {1}\nstatic constexpr {0} {1} = {2};\n", type_of(value), own, in_cpp(compiled_.of(name)));
    } else {
      passed_.push_back({name, type_of(value)});
    }
    if (own != name.text) replacements_[name.text] = own;
  }

  void add(const Text& name, bool is_constant) {
    const std::string& text = name.text;
    const bool is_for_gpu = code_->key == "host";
    const bool is_shape = is_for_gpu && (text == "grid" || text == "block") && code_->takes(text);
    if (contains(short_names_of(described_->benchmark.macros), text)) return;
    if (const BufferDescription* buffer = described_->buffer_named(text)) {
      passed_.push_back({name, std::string(assumed_.type_of(*buffer).cpp_name) + "*"});
    } else if (described_->has_value_named(text) || is_size(text)) {
      add_value(name, is_constant);
    } else if (is_shape && is_constant && text == "block") {
      const auto side = [&](const char* which) { return compiled_.count_of({which, name.where}, "the block"); };
      constants_ +=
          fmt::format("static constexpr dim3 block({}, {}, {});\n", side("block.x"), side("block.y"), side("block.z"));
    } else if (is_shape) {
      passed_.push_back({name, "dim3"});
    } else if (text == "stream" && is_for_gpu) {
      passed_.push_back({name, "cudaStream_t"});
    } else if (text == "seed" && code_->key == "setup") {
      passed_.push_back({name, "unsigned"});
    }
  }

  // A header that the run keeps is named by its place in the build's folder.
  [[nodiscard]] std::string header_named(std::string_view quoted) const {
    const std::string name = std::filesystem::path(quoted.substr(1, quoted.size() - 2)).lexically_normal();
    for (const SourceFile& file : units_->own->files) {
      if (("/" + file.path).ends_with("/" + name.substr(name.find_first_not_of("./"))) && quoted.starts_with('"'))
        return fmt::format("\"{}{}\"", tree_folder, file.path);
    }
    return std::string(quoted);
  }

  // The #include lines move to `includes`, which go before the function. No other line moves.
  std::string piece(const Text& given, const std::string& file, std::string& includes) const {
    const std::string code = with_free_names(given.text, [&](const std::string& name) {
      return replacements_.contains(name) ? replacements_.at(name) : name;
    });
    std::string text = code;
    for (const Directive& directive : directives_in(code)) {
      if (directive.name != "include" || directive.quoted_file().size() < 3) continue;
      includes +=
          fmt::format("#line {} \"{}\"\n#include {}\n", directive.line, file, header_named(directive.quoted_file()));
      text.replace(static_cast<size_t>(directive.whole.data() - code.data()), directive.whole.size(),
                   directive.whole.size(), ' ');
    }
    return fmt::format("#line 1 \"{}\"\n{}\n", file, text);
  }

  const Described* described_;
  const SpecCode* code_;
  CaseValues compiled_, assumed_;
  const Units* units_;
  std::string constants_;
  std::vector<PassedName> passed_;
  std::map<std::string, std::string> replacements_;
};

Recipe object_of(const std::shared_ptr<const Source>& unit, bool is_for_gpu, const std::string& architecture) {
  const std::string chosen = architecture.empty() ? assumed_architecture(*unit) : architecture;
  return {unit, Target::object, is_for_gpu || has_device_code(*unit) ? chosen : ""};
}

}  // namespace

Recipe library_recipe(const CaseValues& values, const SpecCode& code, const std::string& architecture) {
  const Described& described = values.described();
  const CodeWriter writer(values, code);
  const std::vector<MacroValue> macros = macros_in(described.benchmark, values.which());
  Recipe library{described.source, Target::variant_library, architecture};
  Recipe& own = library.objects.emplace_back(object_of(writer.units().own, code.key == "host", architecture));
  own.macros = macros;
  own.generated = writer.text(macros);
  // A unit is built again only for the macros that it names.
  for (const std::shared_ptr<const Source>& unit : writer.units().others) {
    const std::string text = code_of(*unit) + join(unit->flags, " ");
    std::ranges::copy_if(macros,
                         std::back_inserter(library.objects.emplace_back(object_of(unit, false, architecture)).macros),
                         [&](const MacroValue& macro) { return find_word(text, macro.name) != text.npos; });
  }
  if (architecture.empty())
    library.objects.push_back({.target = Target::object, .generated = "#include <warpsweep/sdk/stand_in.cuh>"});
  return library;
}

std::vector<uint64_t> words_for(const CaseValues& values, const SpecCode& code, const CodeArguments& arguments) {
  const Described& described = values.described();
  const CodeWriter writer(values, code);
  std::vector<uint64_t> words;
  for (const auto& [name, type] : writer.passed()) {
    if (const BufferDescription* buffer = described.buffer_named(name.text)) {
      words.push_back(reinterpret_cast<uintptr_t>(arguments.address_of(*buffer)));
    } else if (type == "dim3") {
      const Dim3& shape = name.text == "grid" ? arguments.grid : arguments.block;
      words.insert(words.end(), {shape.x, shape.y, shape.z});
    } else if (type == "cudaStream_t" || type == "unsigned") {
      words.push_back(type == "unsigned" ? arguments.seed : reinterpret_cast<uintptr_t>(arguments.stream));
    } else if (type == "double") {
      words.push_back(std::bit_cast<uint64_t>(to_real(values.of(name), name.where, "it")));
    } else {
      words.push_back(static_cast<uint64_t>(to_integer(values.of(name), name.where, "it")));
    }
  }
  return words;
}

void blame_code(const SpecCode& code, const Build& build) {
  static const Regex place(R"((\w+)[(:](\d+))");
  const std::string error = error_in_generated(build);
  std::smatch match;
  if (error.empty() || !std::regex_search(build.message, match, place)) return;
  const bool is_prepare = code.prepare && match.str(1) == prepare_file;
  const Text& text = is_prepare ? *code.prepare : code.statements;
  Location where = text.where;
  if ((is_prepare || match.str(1) == statements_file) && where.line > 0) {
    const auto last_line = static_cast<int>(std::ranges::count(trimmed(text.text), '\n'));
    where.line += std::min(std::stoi(match.str(2)) - 1, last_line);
  }
  where.fail(fmt::format("`{}` does not compile: {}", is_prepare ? "prepare" : code.key,
                         error + (has_any_of(error, {"has no member", "is not a member"})
                                      ? "; an #include may stand on a line among the statements"
                                      : "")));
}

}  // namespace warpsweep
