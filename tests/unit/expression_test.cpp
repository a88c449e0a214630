#include "spec/expression.hpp"

#include "support/fixtures.hpp"

namespace warpsweep::test {
namespace {

Expression parse(const std::string& text) { return parse_expression({text, {"e", 1, 1}}); }
Value value_of(const std::string& text) { return evaluate_constant(parse(text)); }

TEST(Expression, EverySpellingOfANumberGivesTheSameExactInteger) {
  for (const char* text :
       {"1048576",         "1_048_576", "2^20",      "2**20",      "1 << 20",   "1024Ki",      "1Mi",
        "1 MiB",           "1mib",      "0.5Mi * 2", "1.048576e6", "1048576.0", "01048576",    "2^21 / 2",
        "ceil(1048575.5)", "1048576u",  "1048576.f", "1ULL << 20", "0x100000",  "0XFFFFFu + 1"}) {
    EXPECT_EQ(value_of(text), Value(int64_t{1048576})) << text;
  }
}

TEST(Expression, IntegersAreExactToSixtyFourBits) {
  EXPECT_EQ(value_of("2^62 + 1"), Value((int64_t{1} << 62) + 1));
  EXPECT_EQ(value_of("(2^62 + 2) / 2"), Value((int64_t{1} << 61) + 1));
  EXPECT_EQ(value_of("1e18 + 1"), Value(int64_t{1'000'000'000'000'000'001}));
  EXPECT_EQ(value_of("2^62 + 1 > 2^62"), Value(int64_t{1}));
}

TEST(Expression, OperatorsBindAsInArithmetic) {
  const std::vector<std::pair<const char*, int64_t>> cases{{"2 + 3 * 4", 14},
                                                           {"2^3^2", 512},
                                                           {"-2^2", -4},
                                                           {"10 - 3 - 2", 5},
                                                           {"1 << 2 + 1", 8},
                                                           {"64 >> 2", 16},
                                                           {"7 % 4", 3},
                                                           {"min(4, 2, 3)", 2},
                                                           {"MAX(1, 2.5) > 2", 1},
                                                           {"abs(-3)", 3},
                                                           {"sqrt(16) == 4", 1},
                                                           {"sizeof(unsigned short) + sizeof('f64')", 10},
                                                           {"floor(7 / 2)", 3},
                                                           {"not 1 > 2 and 2 > 1", 1},
                                                           {"1 > 0 or 1 > 0 and 1 > 2", 1},
                                                           {"1 > 2 and 1 / 0 > 1", 0},
                                                           {"'Tiled' == \"tiled\"", 1},
                                                           {"1 != 1", 0}};
  for (const auto& [text, expected] : cases) EXPECT_EQ(value_of(text), Value(expected)) << text;
  EXPECT_EQ(value_of("7 / 2"), Value(3.5));
  EXPECT_EQ(value_of("2^-2"), Value(0.25));
}

TEST(Expression, AMistakeIsNamedAtItsColumn) {
  const std::vector<std::pair<std::string, const char*>> cases{{"2^63", "e:1:2: the result does not fit"},
                                                               {"1 << 63", "e:1:3: the result does not fit"},
                                                               {"9223372036854775807 + 1", "does not fit"},
                                                               {"99999999999999999999", "does not fit"},
                                                               {"1e999", "does not fit"},
                                                               {"1 / 0", "e:1:3: division by zero"},
                                                               {"(-8)^0.5", "not a finite number"},
                                                               {"1,024", "e:1:2: a comma is ambiguous"},
                                                               {"(16, 16)", "32x64 for a shape"},
                                                               {"sizeof(3)", "takes a type"},
                                                               {"64K", "write Ki or e3"},
                                                               {"1 GB", "write Gi or e9"},
                                                               {"1 2", "e:1:3: unexpected `2`"},
                                                               {"(1", "`)` is missing"},
                                                               {"1 +", "ends where a number"},
                                                               {"1 = 1", "write `==`"},
                                                               {"1 < 2 < 3", "do not chain"},
                                                               {"1 and 2", "take comparisons"},
                                                               {"cel(1)", "did you mean `ceil`?"},
                                                               {"min(1)", "two or more"},
                                                               {"'a' + 1", "is a word"},
                                                               {"'a' == 1", "cannot be compared"},
                                                               {"0x8000000000000000", "does not fit"},
                                                               {std::string(1001, '('), "at most 1000 characters"}};
  for (const auto& one : cases) EXPECT_THAT(error_of([&] { value_of(one.first); }), HasSubstr(one.second)) << one.first;
}

TEST(Expression, ARealThatMayHaveLostAFractionIsNoCount) {
  EXPECT_THAT(error_of([] { to_integer(value_of("(2^60 + 1) / 2"), {}, "n"); }), HasSubstr("exact 64-bit integer"));
}

TEST(Expression, SimplifiedTextIsCanonicalAndKeepsItsValue) {
  const Lookup lookup = [](const Expression& name) { return int64_t{name.name() == "sms" ? 132 : 4}; };
  for (const auto& [text, canonical] : {std::pair{"SMS * k", "4*sms"},
                                        {"2 * (sms * 2)", "4*sms"},
                                        {"1 * sms", "sms"},
                                        {"(sms + 1) * (k - 6)", "(-2)*(sms+1)"},
                                        {"min(ceil(sms / k), 2^4)", "min(ceil(sms/4),16)"}}) {
    EXPECT_EQ(to_text(simplify(parse(text), lookup, "sms")), canonical);
    EXPECT_EQ(evaluate(parse(canonical), lookup), evaluate(parse(text), lookup));
  }
}

}  // namespace
}  // namespace warpsweep::test
