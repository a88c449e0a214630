#include "described/operator_slips.hpp"

#include <fmt/format.h>

#include <cmath>

#include "described/mentions.hpp"
#include "model/regex.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

// A token of the C++. A bracketed group or a product of whole constants is folded into one.
struct CodeToken {
  enum class Kind { other, whole, real, made_real };  // `made_real`: a whole parameter, in an axis that has fractions.
  std::string text;
  size_t start = 0, end = 0;
  Kind kind = Kind::other;
  int64_t number = 0;
  std::string numerator{}, denominator{};  // Of an inexact quotient that the constant holds.

  [[nodiscard]] bool is(std::initializer_list<std::string_view> texts) const { return contains(texts, text); }
  [[nodiscard]] bool is_whole() const { return kind == Kind::whole; }
};
using CodeTokens = std::vector<CodeToken>;

// `(int)` or `static_cast<double>`.
bool ends_with_cast(const CodeTokens& tokens) {
  const auto opening = std::ranges::find(tokens.rbegin(), tokens.rend(), "<", &CodeToken::text);
  const bool is_named = opening != tokens.rend() && opening + 1 != tokens.rend() && opening[1].text == "static_cast";
  return !tokens.empty() && (tokens.back().text == "group" || (tokens.back().text == ">" && is_named));
}

class SlipFinder {
 public:
  SlipFinder(const CaseValues& values, const Text& code, bool is_real)
      : values_(&values), code_(&code), mentions_(mentions_in(values, code)), is_real_(is_real) {}

  void check() {
    static const Regex token(R"(0[xX]\w+|[\d.]*\d\.?([eE][-+]?\d+)?\w*|\w+|[-+*/^<>=!&|]=|<<|>>|&&|\|\||\S)");
    std::vector<CodeTokens> open(1);  // The tokens within each bracket that is not closed yet.
    for (std::sregex_iterator found(code_->text.begin(), code_->text.end(), token), end; found != end; ++found) {
      const auto start = static_cast<size_t>(found->position());
      const CodeToken next{found->str(), start, start + found->str().size()};
      if (next.is({")", "]"}) && open.size() > 1) {
        const CodeTokens inner = std::move(open.back());
        open.pop_back();
        close_group(open.back(), inner, next.end);
        continue;
      }
      open.back().push_back(classified(next, open.back()));
      if (next.is({"(", "["})) open.emplace_back();
    }
    const CodeTokens all = folded(open.front());
    if (all.size() == 1 && is_real_) refuse_if_inexact(all.front());
  }

 private:
  CodeToken classified(CodeToken token, const CodeTokens& before) {
    static const Regex whole(R"(\d{1,18}[uUlL]*)");
    static const Regex real(R"([\d.]*\d\.?([eE][-+]?\d+)?[fF]?)");
    if (std::regex_match(token.text, whole))
      return {token.text, token.start, token.end, CodeToken::Kind::whole, std::stoll(token.text)};
    if (std::regex_match(token.text, real)) token.kind = CodeToken::Kind::real;
    // A lambda's own variable hides a parameter.
    if (!before.empty() && before.back().is({"int", "long", "unsigned", "size_t", "auto", "float", "double"}))
      std::erase_if(mentions_, [&](const Mention& mention) { return mention.name == token.text; });
    const auto mention = std::ranges::find(mentions_, token.text, &Mention::name);
    if (mention == mentions_.end() || mention->buffer != nullptr) return token;
    if (const auto* number = std::get_if<int64_t>(&mention->number))
      return {token.text, token.start, token.end, CodeToken::Kind::whole, *number};
    const double number = std::get<double>(mention->number);
    const bool is_declared_whole = std::ranges::any_of(
        values_->described().description.params,
        [&](const NamedText& one) { return one.name.text == token.text && std::regex_match(one.value.text, whole); });
    token.kind = is_declared_whole && number == std::floor(number) ? CodeToken::Kind::made_real : CodeToken::Kind::real;
    return token;
  }

  // Replaces the opening bracket at the end of `outer`, with any buffer or function before it, by one token.
  void close_group(CodeTokens& outer, const CodeTokens& tokens, size_t end) const {
    const CodeTokens inner = folded(tokens);
    const CodeToken opening = outer.back();
    outer.pop_back();
    CodeToken group{"group", opening.start, end};
    if (!outer.empty() && is_identifier(outer.back().text) && !outer.back().is({"return", "else", "group"})) {
      const CodeToken name = outer.back();
      outer.pop_back();
      group.start = name.start;
      const BufferDescription* buffer = values_->described().buffer_named(name.text);
      static const Regex of_reals("(a?(sin|cos|tan)h?|r?sqrt|cbrt|exp2?|log(2|10)?|pow|erf|ceil|round)f?|float|double");
      const bool takes_reals = std::regex_match(name.text, of_reals);
      if (takes_reals || (buffer != nullptr && (is_real_ || values_->type_of(*buffer).is_real())))
        group.kind = CodeToken::Kind::real;
      if (takes_reals && !name.is({"float", "double"}))
        std::ranges::for_each(inner, [&](const CodeToken& one) { refuse_if_inexact(one); });
    } else if (opening.text == "(" && inner.size() == 1 && !ends_with_cast(outer)) {
      group = {"group", opening.start, end, inner[0].kind, inner[0].number, inner[0].numerator, inner[0].denominator};
    } else if (opening.text == "(" && std::ranges::count(inner, CodeToken::Kind::real, &CodeToken::kind) > 0) {
      group.kind = CodeToken::Kind::real;
    }
    outer.push_back(group);
  }

  // Checks tokens that have no brackets left among them, and folds their whole constants.
  [[nodiscard]] CodeTokens folded(const CodeTokens& tokens) const {
    for (size_t i = 1; i + 1 < tokens.size(); ++i) {
      if (tokens[i].text == "^") check_power(tokens, i);
      const bool follows_real = i > 2 && tokens[i - 2].is({"*", "/"}) && tokens[i - 3].kind == CodeToken::Kind::real;
      if (tokens[i].text == "/" && !follows_real) check_type_of_operands(tokens[i - 1], tokens[i + 1]);
    }
    const CodeTokens rest = with_folded(with_folded(tokens, {"*", "/", "%"}), {"+", "-"});
    for (size_t i = 1; i + 1 < rest.size(); ++i) {
      if (!rest[i].is({"*", "/", "+", "-"})) continue;
      if (rest[i + 1].kind == CodeToken::Kind::real) refuse_if_inexact(rest[i - 1]);
      if (rest[i - 1].kind == CodeToken::Kind::real) refuse_if_inexact(rest[i + 1]);
    }
    return rest;
  }

  // A constant that an operator or a cast on its left has taken already is no operand of the next operator.
  [[nodiscard]] CodeTokens with_folded(const CodeTokens& tokens,
                                       std::initializer_list<std::string_view> operators) const {
    CodeTokens rest;
    for (size_t i = 0; i < tokens.size(); ++i) {
      const size_t count = rest.size();
      const bool is_taken = (count > 2 && rest[count - 3].is({"*", "/", "%", "group"})) ||
                            (contains(operators, "+") && i + 1 < tokens.size() && tokens[i + 1].is({"*", "/", "%"}));
      if (count < 2 || is_taken || !tokens[i].is_whole() || !rest[count - 1].is(operators) ||
          !rest[count - 2].is_whole() || (count > 2 && rest[count - 3].text == "-" && contains(operators, "+"))) {
        rest.push_back(tokens[i]);
        continue;
      }
      rest[count - 2] = combined(rest[count - 2], rest[count - 1].text[0], tokens[i]);
      rest.pop_back();
    }
    return rest;
  }

  [[nodiscard]] CodeToken combined(const CodeToken& left, char operation, const CodeToken& right) const {
    CodeToken both = left.numerator.empty() ? right : left;
    both = {"constant", left.start, right.end, CodeToken::Kind::whole, 0, both.numerator, both.denominator};
    const bool is_undefined = operation == '+'   ? __builtin_add_overflow(left.number, right.number, &both.number)
                              : operation == '-' ? __builtin_sub_overflow(left.number, right.number, &both.number)
                              : operation == '*' ? __builtin_mul_overflow(left.number, right.number, &both.number)
                                                 : right.number <= 0;
    if (is_undefined) return {"group", left.start, right.end};
    if (operation == '%') both.number = left.number % right.number;
    if (operation != '/') return both;
    both.number = left.number / right.number;
    if (left.number % right.number != 0)
      std::tie(both.numerator, both.denominator) = std::pair(text_of(left), text_of(right));
    return both;
  }

  void refuse_if_inexact(const CodeToken& constant) const {
    if (constant.numerator.empty()) return;
    code_->at(constant.start)
        .fail(fmt::format("this is C++, where `{0} / {1}` drops its remainder; write `1.0 * {0} / {1}` for the real "
                          "quotient, or `long({0} / {1})` for the whole one",
                          constant.numerator, constant.denominator));
  }

  // `h * 31 ^ 7` is how a hash is written, and `x[i] * 2^10` is not.
  void check_power(const CodeTokens& tokens, size_t at) const {
    const CodeToken& base = tokens[at - 1];
    const CodeToken& exponent = tokens[at + 1];
    const bool is_own_operand = at == 1 || tokens[at - 2].is({",", "?", ":", "=", "return"});
    if (!base.is_whole() || !exponent.is_whole() || !(is_own_operand || base.end + 1 == exponent.start)) return;
    code_->at(base.start)
        .fail(
            fmt::format("this is C++, where `^` is exclusive or; write `pow({0}, {1})` for the power, or `{0} xor {1}`",
                        text_of(base), text_of(exponent)));
  }

  void check_type_of_operands(const CodeToken& left, const CodeToken& right) const {
    if (left.kind == CodeToken::Kind::real || right.kind == CodeToken::Kind::real) return;
    for (const CodeToken* operand : {&left, &right}) {
      if (operand->kind != CodeToken::Kind::made_real) continue;
      code_->at(left.start)
          .fail(fmt::format("`{0}` is whole, and only the sweep's other values make `{1} / {2}` a real quotient; write "
                            "`1.0 * {1} / {2}`, "
                            "or give `{0}` a real default, such as 2.0",
                            text_of(*operand), text_of(left), text_of(right)));
    }
  }

  [[nodiscard]] std::string text_of(const CodeToken& token) const {
    return code_->text.substr(token.start, token.end - token.start);
  }

  const CaseValues* values_;
  const Text* code_;
  std::vector<Mention> mentions_;
  bool is_real_;
};

}  // namespace

void refuse_operator_slips(const CaseValues& values, const Text& code, bool is_real) {
  if (code.text.find_first_of("/^") != std::string::npos) SlipFinder(values, code, is_real).check();
}

}  // namespace warpsweep
