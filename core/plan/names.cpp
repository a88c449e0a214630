#include "plan/names.hpp"

#include <fmt/format.h>

#include <map>

#include "model/text.hpp"
#include "plan/axis.hpp"

namespace warpsweep {
namespace {

struct Vocabulary {
  std::vector<std::string> names, words;
  std::map<std::string, std::vector<std::string>> words_of_axis;
};

void add_once(std::vector<std::string>& items, const std::string& item) {
  if (!contains(items, lower(item))) items.push_back(lower(item));
}

void learn(Vocabulary& vocabulary, const Benchmark& benchmark) {
  for (const std::string& name : axis_names(benchmark)) add_once(vocabulary.names, name);
  for (const std::string shape : {"block", "grid"}) {
    for (const char* suffix : side_suffixes) add_once(vocabulary.names, shape + suffix);
  }
  const auto add_words = [&](const std::string& axis, const std::vector<std::string>& words) {
    for (const std::string& word : words) {
      add_once(vocabulary.words, word);
      add_once(vocabulary.words_of_axis[lower(axis)], word);
    }
  };
  add_words("variant", names_of(benchmark.variants));
  for (const Parameter* declared : declarations(benchmark)) {
    if (takes_words(*declared)) add_words(declared->name, choice_texts(*declared));
  }
}

// In `variant == offset`, the second is one of the first's words, even if a knob has that name too.
void resolve_against(const Expression& axis, Expression& other, const Vocabulary& vocabulary) {
  const auto* text = std::get_if<std::string>(&other.value);
  if (axis.kind != Expression::Kind::name || text == nullptr || !other.operands.empty()) return;
  const auto words = vocabulary.words_of_axis.find(axis.name());
  if (words == vocabulary.words_of_axis.end()) return;
  if (contains(words->second, lower(*text))) {
    other.kind = Expression::Kind::constant;
  } else if (const std::optional<std::string> truth = truth_word_among(words->second, *text)) {
    other = {Expression::Kind::constant, *truth, {}, other.where};
  } else if (other.kind == Expression::Kind::constant || !contains(vocabulary.names, *text)) {
    other.where.fail(fmt::format("unknown {} `{}`; {}", axis.name(), *text, suggest(*text, words->second)));
  }
}

void resolve(Expression& expression, const Vocabulary& vocabulary) {
  if (expression.kind == Expression::Kind::metric) return;
  if (expression.kind == Expression::Kind::equal || expression.kind == Expression::Kind::not_equal) {
    resolve_against(expression.operands[0], expression.operands[1], vocabulary);
    resolve_against(expression.operands[1], expression.operands[0], vocabulary);
  }
  for (Expression& operand : expression.operands) resolve(operand, vocabulary);
  const auto* text = std::get_if<std::string>(&expression.value);
  if (text == nullptr) return;
  const bool is_name = expression.kind == Expression::Kind::name;
  if (is_name && contains(vocabulary.names, *text)) return;
  if (is_name && *text == sms_name) expression.where.fail("`sms` may stand in `grid` only");
  if (!contains(vocabulary.words, lower(*text))) {
    std::vector<std::string> known = vocabulary.words;
    if (is_name) known.insert(known.begin(), vocabulary.names.begin(), vocabulary.names.end());
    expression.where.fail(fmt::format("unknown {} `{}`; {}", is_name ? "name" : "word", *text, suggest(*text, known)));
  }
  expression.kind = Expression::Kind::constant;
}

// The name of a boolean, or of a number that starts as 0 or 1. Any other number would most likely always pass.
bool is_a_flag(const Expression& expression, const std::vector<const Benchmark*>& benchmarks) {
  if (expression.kind != Expression::Kind::name) return false;
  return std::ranges::any_of(benchmarks, [&](const Benchmark* benchmark) {
    return std::ranges::any_of(declarations(*benchmark), [&](const Parameter* declared) {
      return same_name(declared->name, expression.name()) && truth_of(to_text(declared->preset));
    });
  });
}

}  // namespace

std::vector<const Parameter*> declarations(const Benchmark& benchmark) {
  std::vector<const Parameter*> all;
  all.reserve(benchmark.params.size());
  for (const Parameter& param : benchmark.params) all.push_back(&param);
  for (const Variant& variant : benchmark.variants) {
    for (const Parameter& knob : variant.knobs) all.push_back(&knob);
  }
  for (const Parameter& macro : benchmark.macros) all.push_back(&macro);
  return all;
}

std::vector<std::string> axis_names(const Benchmark& benchmark) {
  std::vector<std::string> names{"variant"};
  for (const Parameter* declared : declarations(benchmark)) add_once(names, declared->name);
  names.insert(names.end(), {"block", "grid"});
  return names;
}

std::vector<std::string> variant_names(const std::vector<const Benchmark*>& benchmarks) {
  std::vector<std::string> names;
  for (const Benchmark* benchmark : benchmarks) {
    for (const std::string& name : names_of_swept(*benchmark)) add_once(names, name);
  }
  return names;
}

Aliases aliases_of(const std::vector<const Benchmark*>& benchmarks, const std::vector<NamedText>& lets) {
  Aliases aliases{{"variant", "block", "grid", std::string(sms_name)}, {}, lets};
  for (const Benchmark* benchmark : benchmarks) {
    for (const Variant& variant : benchmark->variants) aliases.others.push_back(variant.name);
    for (const Parameter* declared : declarations(*benchmark)) {
      (is_macro(declared->name) ? aliases.macros : aliases.others).push_back(short_name(declared->name));
      if (takes_words(*declared)) std::ranges::move(choice_texts(*declared), std::back_inserter(aliases.others));
    }
  }
  return aliases;
}

void resolve_words(Expression& expression, const std::vector<const Benchmark*>& benchmarks) {
  Vocabulary vocabulary;
  for (const Benchmark* benchmark : benchmarks) learn(vocabulary, *benchmark);
  resolve(expression, vocabulary);
}

Expression read_condition(const Text& text, const std::vector<const Benchmark*>& benchmarks, const Aliases& aliases) {
  Expression condition = aliases.read(text);
  resolve_words(condition, benchmarks);
  if (is_a_flag(condition, benchmarks)) return as_condition(std::move(condition));
  if (!condition.is_condition()) text.where.fail("a condition must compare something, as `block.x <= 256` does");
  return condition;
}

}  // namespace warpsweep
