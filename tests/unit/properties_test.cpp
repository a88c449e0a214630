// What must hold of any input, tried on many that are drawn from a fixed seed.
#include <bit>
#include <cmath>
#include <random>
#include <set>

#include "cluster/shards.hpp"
#include "model/json.hpp"
#include "model/text.hpp"
#include "spec/expression.hpp"
#include "support/demo.hpp"

namespace warpsweep::test {
namespace {

class Property : public ::testing::Test {
 protected:
  uint64_t below(uint64_t end) { return random() % end; }
  // Of any magnitude.
  int64_t any_integer() { return static_cast<int64_t>(random()) >> below(64); }
  double any_real() {
    const auto real = std::bit_cast<double>(random());
    return std::isfinite(real) ? real : 1;
  }
  std::string any_text() {
    static const std::vector<std::string> pieces{"a", "Z", " ", "\"", "\\", "\n", "\t", "é", "😀", "</", "=", {'\0'}};
    std::string text;
    for (uint64_t left = below(8); left > 0; --left) text += pieces[below(pieces.size())];
    return text;
  }
  Settings any_settings() {
    Settings settings;
    for (uint64_t left = below(4); left > 0; --left) {
      const std::array<Value, 4> values{any_integer(), any_real(), static_cast<double>(below(9)), any_text()};
      settings.push_back({std::to_string(left) + any_text(), values[below(4)]});
    }
    return settings;
  }

  // The reference: wider integers, and a tree that is never parsed. With no value, it overflows or divides by zero.
  __extension__ using Wide = __int128;
  struct Term {
    std::string text;
    int precedence;
    std::optional<Wide> value;
  };
  Term any_term(int depth) {
    if (depth == 0 || below(5) == 0) {
      const auto number = static_cast<int64_t>(below(3) == 0 ? random() >> (1 + below(63)) : below(12));
      return {std::to_string(number), 9, number};
    }
    static const std::vector<std::pair<std::string, int>> operators{
        {">>", 1}, {"<<", 1}, {"+", 2}, {"-", 2}, {"*", 3}, {"%", 3}, {"^", 5}, {"min", 9}, {"max", 9}};
    const auto& [name, precedence] = operators[below(operators.size())];
    const Term left = any_term(depth - 1);
    const Term right = any_term(name == "^" || precedence == 1 ? 0 : depth - 1);
    // Brackets stand only where they are needed, so that the parser's precedence is tried.
    const auto bracketed = [](const Term& term, int least) {
      return term.precedence < least ? "(" + term.text + ")" : term.text;
    };
    const std::string text = precedence == 9 ? name + "(" + left.text + ", " + right.text + ")"
                                             : bracketed(left, precedence + (name == "^" ? 1 : 0)) + " " + name + " " +
                                                   bracketed(right, precedence + 1);
    return {text, precedence, left.value && right.value ? applied(name, *left.value, *right.value) : std::nullopt};
  }
  static std::optional<Wide> fitting(Wide value) {
    return value >= INT64_MIN && value <= INT64_MAX ? std::optional(value) : std::nullopt;
  }
  static std::optional<Wide> applied(const std::string& name, Wide a, Wide b) {
    if (name == "min" || name == "max") return name == "min" ? std::min(a, b) : std::max(a, b);
    if (name == "+" || name == "-") return fitting(name == "+" ? a + b : a - b);
    if (name == "*") return fitting(a * b);
    if (name == "%") return b == 0 ? std::nullopt : fitting(a % b);
    if (name == ">>") return a >> std::min<Wide>(b, 100);
    if (name == "<<") return a == 0 ? 0 : b > 63 ? std::nullopt : fitting(a * (Wide{1} << b));
    std::optional<Wide> power = 1;
    for (Wide left = b > 64 ? 64 + b % 2 : b; left > 0 && power; --left) power = fitting(*power * a);
    return power;
  }

  std::mt19937_64 random{2024};
};

TEST_F(Property, ShardsOfEitherKindPartitionThePlan) {
  for (int trial = 0; trial < 300; ++trial) {
    PendingCases pending(1 + below(200));
    const uint64_t problem_size = 1 + below(60);
    for (uint64_t i = 1; i < pending.size(); ++i)
      pending[i] = {.position = i, .problem = below(problem_size) == 0 ? i : pending[i - 1].problem};
    const uint64_t count = 1 + below(40);
    uint64_t next = 0;
    const std::vector<PendingCases> shards = cut_into_shards(pending, count);
    ASSERT_EQ(shards.size(), std::min<uint64_t>(count, pending.size()));
    for (const PendingCases& shard : shards) {
      ASSERT_FALSE(shard.empty());
      for (const PendingCase& item : shard) ASSERT_EQ(item.position, next++);
    }
    ASSERT_EQ(next, pending.size());

    next = 0;
    for (uint64_t index = 0; index < count; ++index) {
      const uint64_t start = next;
      for (const PendingCase& item : pending) {
        if (!Shard{index, count}.holds(item.position, pending.size())) continue;
        ASSERT_EQ(item.position, next++);
      }
      ASSERT_LE(next - start, (pending.size() + count - 1) / count);
    }
    ASSERT_EQ(next, pending.size());
  }
}

TEST_F(Property, IdsIgnoreTheOrderOfAxesAndOfTheirValues) {
  for (int trial = 0; trial < 100; ++trial) {
    std::vector<std::pair<std::string, std::vector<std::string>>> axes{
        {"variant", {"plain", "tiled", "tuned"}}, {"dtype", {"f32", "f64"}}, {"rows", {"1", "64", "2^20"}},
        {"cols", {"rows", "rows + 1", "7"}},      {"tile", {"16", "32"}},    {"block", {"64", "tile x 8", "8x8x4"}},
        {"grid", {"auto", "cols", "4*sms"}}};
    for (auto& axis : axes) {
      std::shuffle(axis.second.begin(), axis.second.end(), random);
      axis.second.resize(1 + below(axis.second.size()));
    }
    const auto ids_in_some_order = [&] {
      std::string text = "benchmark: demo\nwhere: rows + cols != 71\nsweep:\n";
      std::shuffle(axes.begin(), axes.end(), random);
      for (auto& axis : axes) {
        std::shuffle(axis.second.begin(), axis.second.end(), random);
        text += "  " + axis.first + ": [" + join(axis.second, ", ") + "]\n";
      }
      std::multiset<uint64_t> ids;
      for (const Case& which : plan_of(text).cases) ids.insert(which.id);
      return ids;
    };
    ASSERT_EQ(ids_in_some_order(), ids_in_some_order());
  }
}

TEST_F(Property, ARecordSurvivesBeingWrittenAndRead) {
  for (int trial = 0; trial < 1000; ++trial) {
    Record record{.which = {random(),
                            std::make_shared<Problem>(Problem{any_text(), any_settings()}),
                            any_text(),
                            any_settings(),
                            {}},
                  .task = any_text(),
                  .role = static_cast<Role>(below(2)),
                  .attempt = any_integer(),
                  .host = any_text()};
    if (below(2) == 0) record.which.launch = Launch{any_text(), "32"};
    Outcome& outcome = record.outcome;
    outcome = {.status = static_cast<Status>(below(5)), .verified = below(2) == 0, .message = any_text()};
    if (below(2) == 0) outcome.grid = Dim3{random(), below(3), 1};
    for (uint64_t left = below(4); left > 0; --left) {
      outcome.metrics[any_text()] = any_real();
      outcome.samples.push_back(any_real());
      outcome.warnings.push_back(any_text());
      outcome.timeline.push_back({any_text(), static_cast<uint32_t>(random()), any_real(), any_real()});
      outcome.accesses.push_back(
          {any_text(), 1, 2, static_cast<AccessKind>(below(3)), MemorySpace::shared, {random(), 1, below(2)}});
    }
    const std::string line = to_json_text(record);
    ASSERT_THAT(line, Not(HasSubstr("\n")));
    const auto read = from_json_text<Record>(line);
    const auto parts = [](const Record& one) {
      const Outcome& found = one.outcome;
      return std::tie(one.which.id, *one.which.problem, one.which.variant, one.which.knobs, one.task, one.role,
                      one.attempt, one.host, found.status, found.verified, found.message, found.grid, found.metrics,
                      found.samples, found.warnings, found.timeline, found.accesses);
    };
    ASSERT_TRUE(parts(read) == parts(record)) << line;
    ASSERT_EQ(to_json_text(read), line);
  }
}

TEST_F(Property, ExpressionsAgreeWithWiderArithmetic) {
  std::array<int, 2> refused_and_exact{};
  for (int trial = 0; trial < 10'000; ++trial) {
    const Term term = any_term(4);
    const auto value = [&] { return evaluate_constant(parse_expression({term.text, {"e"}})); };
    ++refused_and_exact[term.value ? 1 : 0];
    if (term.value) {
      ASSERT_EQ(error_of([&] { ASSERT_EQ(value(), Value(static_cast<int64_t>(*term.value))) << term.text; }),
                "no error")
          << term.text;
    } else {
      ASSERT_THAT(error_of(value), ::testing::ContainsRegex("does not fit|division by zero")) << term.text;
    }
  }
  EXPECT_THAT(refused_and_exact, Each(::testing::Gt(2000)));
}

}  // namespace
}  // namespace warpsweep::test
