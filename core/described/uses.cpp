#include "described/uses.hpp"

#include <fmt/format.h>

#include "build/scan.hpp"
#include "build/source.hpp"
#include "described/call/arguments.hpp"
#include "model/text.hpp"
#include "plan/axis.hpp"
#include "plan/inference.hpp"
#include "plan/names.hpp"

namespace warpsweep {
namespace {

// What is known by the time that an expression is worked out. Each has what those before it have.
enum class Known { parameters, knobs, block, grid };

// For C++ or a shape, where a word that the spec does not know is left to something else.
void add_known_words(std::vector<std::string>& names, const Text& text, const Aliases& aliases) {
  for (const std::string& word : identifiers_in(text.text)) {
    if (!aliases.knows(word)) continue;
    const Expression expression = aliases.read({word, text.where});
    for (const Expression* name : names_in(expression)) names.push_back(name->name());
  }
}

class NameChecker {
 public:
  explicit NameChecker(const Described& described) : described_(&described) {}

  void check(const Expression& expression, Known known) {
    for (const Expression* name : names_in(expression)) {
      const Known needed = needed_for(*name);
      if (needed > known && known == Known::parameters) {
        name->where.fail(fmt::format(
            "`{}` may differ between the variants, and this must be the same for them all: make it a parameter",
            name->spelling));
      }
      if (needed > known) name->where.fail(fmt::format("`{}` is not known yet here", name->spelling));
      used_.push_back(name->name());
    }
  }
  void check(const std::optional<Text>& text, Known known) {
    if (text) check(described_->aliases.read(*text), known);
  }

  void check_buffer(const BufferDescription& buffer) {
    const Known known = buffer.role == BufferDescription::Role::scratch ? Known::grid : Known::parameters;
    for (const Text& side : buffer.shape) check(side, known);
    if (buffer.fill && !is_infinity_or_nan(buffer.fill->text)) check(buffer.fill, known);
    check(buffer.unordered, known);
    for (const Text& end : buffer.random) check(end, known);
    if (buffer.type && described_->aliases.knows(buffer.type->text) && find_element_type(buffer.type->text) == nullptr)
      check(buffer.type, known);
  }

  void check_code(const SpecCode& code, Known known) {
    for (const Text& name : code.names()) {
      if (described_->has_value_named(name.text)) check(name, known);
    }
  }

  std::vector<std::string> check_variant(const VariantDescription& variant) {
    used_.clear();
    for (const auto& [shape, known] : {std::pair{variant.block, Known::knobs},
                                       {variant.threads, Known::block},
                                       {variant.grid, Known::block},
                                       {variant.cluster, Known::block}}) {
      if (!shape) continue;
      for (const Expression& side : described_->aliases.read_shape(*shape)) check(side, known);
    }
    check(variant.shared, Known::block);
    for (const Text& text : variant.call.template_arguments.value_or(std::vector<Text>{}))
      add_known_words(used_, text, described_->aliases);
    for (const Argument& argument : all_parts_of(*described_, variant.call)) {
      if (argument.value) check(*argument.value, Known::grid);
    }
    check_code(variant.code, variant.takes_shape ? Known::grid : Known::knobs);
    for (const BufferDescription* buffer : buffers_given(*described_, variant)) check_buffer(*buffer);
    if (variant.takes_shape) used_.emplace_back("block");
    if (variant.takes_grid) used_.emplace_back("grid");
    return used_;
  }

 private:
  [[nodiscard]] Known needed_for(const Expression& name) const {
    const Benchmark& benchmark = described_->benchmark;
    const std::string& text = name.name();
    if (const BufferDescription* buffer = described_->buffer_sized_by(name))
      return buffer->role == BufferDescription::Role::scratch ? Known::grid : Known::parameters;
    if (text == sms_name || find_named(benchmark.params, text) != nullptr) return Known::parameters;
    for (const std::string& suffix : std::array<std::string, 4>{"", ".x", ".y", ".z"}) {
      if (text == "block" + suffix) return Known::block;
      if (text == "grid" + suffix) return Known::grid;
    }
    if (text == "variant" || !contains(axis_names(benchmark), text)) name.where.fail(about_unknown(name.spelling));
    return Known::knobs;
  }

  [[nodiscard]] std::string about_unknown(const std::string& name) const {
    if (described_->buffer_named(name) != nullptr)
      return fmt::format("`{0}` is a buffer, and a number is needed here; its count of elements is `{0}.size`", name);
    if (contains(names_of(definitions_in(code_of(*described_->source))), name))
      return fmt::format("`{}` is the source's own macro; give it a value under `define` in `sweep`", name);
    std::vector<std::string> known = names_of(described_->description.buffers);
    for (const Parameter* declared : declarations(described_->benchmark)) known.push_back(short_name(declared->name));
    for (const NamedText& let : described_->aliases.lets) known.push_back(let.name.text);
    return fmt::format("unknown name `{}`; {}", name, suggest(name, known));
  }

  const Described* described_;
  std::vector<std::string> used_;
};

}  // namespace

std::vector<std::vector<std::string>> check_names(const Described& described) {
  const Description& description = described.description;
  NameChecker checker(described);
  for (const BufferDescription& buffer : description.buffers) checker.check_buffer(buffer);
  for (const std::optional<Text>& work : {description.items, description.bytes, description.flops})
    checker.check(work, Known::knobs);
  if (description.setup) checker.check_code(*description.setup, Known::parameters);
  return transformed(description.variants,
                     [&](const VariantDescription& variant) { return checker.check_variant(variant); });
}

void add_names_behind(std::vector<std::string>& names, const std::vector<Axis>& axes, const Aliases& aliases) {
  for (size_t i = 0; i < names.size(); ++i) {
    std::vector<std::string> found;
    for (const Axis& axis : axes) {
      if (axis.name != names[i]) continue;
      for (const Text& text : texts_in({axis})) add_known_words(found, text, aliases);
    }
    for (const std::string& name : found) {
      if (!contains(names, name)) names.push_back(name);
    }
  }
}

void require_results_passed(const Described& described) {
  std::vector<const BufferDescription*> passed;
  for (const VariantDescription& variant : described.description.variants) {
    if (!variant.is_on_cpu()) std::ranges::copy(buffers_given(described, variant), std::back_inserter(passed));
  }
  for (const BufferDescription& buffer : described.description.buffers) {
    if (buffer.is_result() && !buffer.is_reached_indirectly() && !contains(passed, &buffer))
      buffer.where.fail(fmt::format("no variant is given `{}`, so nothing can write it", buffer.name));
  }
}

}  // namespace warpsweep
