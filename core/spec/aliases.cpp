#include "spec/aliases.hpp"

#include <fmt/format.h>

#include "model/text.hpp"

namespace warpsweep {
namespace {

struct Meaning {
  const std::string* macro = nullptr;
  const NamedText* let = nullptr;
};

std::optional<Meaning> meaning_of(const Aliases& aliases, const std::string& name) {
  for (const bool is_exact : {true, false}) {
    const auto matches = [&](const std::string& known) { return is_exact ? known == name : same_name(known, name); };
    if (std::ranges::any_of(aliases.others, matches)) return Meaning{};
    if (const auto macro = std::ranges::find_if(aliases.macros, matches); macro != aliases.macros.end())
      return Meaning{.macro = &*macro};
    for (const NamedText& let : aliases.lets) {
      if (matches(let.name.text)) return Meaning{.let = &let};
    }
  }
  return {};
}

class Expander {
 public:
  explicit Expander(const Aliases& aliases) : aliases_(&aliases) {}

  void expand(Expression& expression) {
    constexpr size_t most_parts = 4000;
    if (++parts_ > most_parts) expression.where.fail("with each `let` written out, this expression is too long");
    for (Expression& operand : expression.operands) expand(operand);
    if (expression.kind != Expression::Kind::name) return;
    const auto [macro, let] = meaning_of(*aliases_, expression.spelling).value_or(Meaning{});
    if (macro != nullptr) expression.value = std::string(macro_prefix) + lower(*macro);
    if (let == nullptr) return;
    if (contains(open_, let)) expression.where.fail(fmt::format("`{}` depends on itself", let->name.text));
    expression = parse_expression(let->value);
    open_.push_back(let);
    expand(expression);
    open_.pop_back();
  }

 private:
  const Aliases* aliases_;
  std::vector<const NamedText*> open_;
  size_t parts_ = 0;
};

}  // namespace

bool Aliases::knows(const std::string& name) const {
  return is_macro(lower(name)) || meaning_of(*this, name).has_value();
}

Expression Aliases::expanded(Expression expression) const {
  Expander(*this).expand(expression);
  return expression;
}

std::vector<Expression> Aliases::read_shape(const Text& text) const {
  std::vector<Expression> sides = parse_shape(text);
  for (Expression& side : sides) side = expanded(std::move(side));
  return sides;
}

}  // namespace warpsweep
