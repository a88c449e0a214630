// For sums and products, the default tolerance lies between honest rounding and ten times that.
#include <fmt/format.h>

#include <array>
#include <bit>

#include "model/text.hpp"
#include "support/fixtures.hpp"
#include "support/host_problem.hpp"

namespace warpsweep::test {
namespace {

enum class Way { serial, backwards, in_lanes, one_short, ten_bit_inputs, f16_result };
constexpr std::array honest_ways{Way::serial, Way::backwards, Way::in_lanes};

double with_ten_bits(double value) {
  return std::bit_cast<float>((std::bit_cast<uint32_t>(static_cast<float>(value)) + 0x1000) & 0xffffe000);
}

// A sum for each row of the first input. With a second input, each term is multiplied by that input's.
template <class Accumulator>
Numbers row_sums(const std::vector<Numbers>& inputs, size_t terms, Way way) {
  Numbers sums;
  for (size_t first = 0; first < inputs[0].size(); first += terms) {
    std::vector<Accumulator> lanes(way == Way::in_lanes ? 32 : 1);
    for (size_t step = way == Way::one_short ? 1 : 0; step < terms; ++step) {
      const size_t j = way == Way::backwards ? terms - 1 - step : step;
      double a = inputs[0][first + j], b = inputs.size() > 1 ? inputs[1][j] : 1;
      if (way == Way::ten_bit_inputs) std::tie(a, b) = std::pair{with_ten_bits(a), with_ten_bits(b)};
      lanes[j & (lanes.size() - 1)] += static_cast<Accumulator>(a) * static_cast<Accumulator>(b);
    }
    for (size_t gap = lanes.size() / 2; gap > 0; gap /= 2) {
      for (size_t lane = 0; lane < gap; ++lane) lanes[lane] += lanes[lane + gap];
    }
    const auto sum = static_cast<double>(lanes[0]);
    sums.push_back(way == Way::f16_result ? rounded(*find_element_type("f16"), sum) : sum);
  }
  return sums;
}

struct Shape {
  size_t rows, terms;
  bool is_product;
  double low;
};

class Rounding : public ::testing::TestWithParam<std::string> {
 protected:
  struct Drawn {
    std::vector<Numbers> inputs;
    Numbers exact;

    [[nodiscard]] double error_of(const Numbers& result) const {
      double error = 0;
      for (size_t i = 0; i < result.size(); ++i) error = std::max(error, std::abs(result[i] - exact[i]));
      return error;
    }
  };

  [[nodiscard]] Kernel kernel_for(size_t terms, Way way) const {
    return [this, terms, way](const std::vector<Numbers>& inputs) {
      Numbers sums = type_->bytes == 8 ? row_sums<double>(inputs, terms, way) : row_sums<float>(inputs, terms, way);
      for (double& sum : sums) sum = rounded(*type_, sum);
      return sums;
    };
  }

  [[nodiscard]] Drawn draw(const Shape& shape, uint64_t seed) const {
    std::vector<Numbers> inputs{random_numbers(*type_, shape.rows * shape.terms, shape.low, random_bits(seed, 0))};
    if (shape.is_product) inputs.push_back(random_numbers(*type_, shape.terms, shape.low, random_bits(seed, 1)));
    return {inputs, row_sums<long double>(inputs, shape.terms, Way::in_lanes)};
  }

  // Rounding the result alone may cost half a unit in its last place, even if these few draws were luckier.
  [[nodiscard]] double largest_honest_error(const std::vector<Drawn>& draws, size_t terms) const {
    double largest = 0;
    for (const Drawn& drawn : draws) {
      for (const Way way : honest_ways)
        largest = std::max(largest, drawn.error_of(kernel_for(terms, way)(drawn.inputs)));
      for (const double sum : drawn.exact)
        largest = std::max(largest, std::ldexp(type_->epsilon() / 2, std::ilogb(sum)));
    }
    return largest;
  }

  // Each way is held to the exact answer, and to the serial sum in the type itself. Returns how many had to fail.
  [[nodiscard]] size_t expect_right_verdicts(const Shape& shape) const {
    SCOPED_TRACE(fmt::format("{} {} of {} terms from {} to 1", shape.rows, shape.is_product ? "products" : "sums",
                             shape.terms, shape.low));
    std::vector<Drawn> draws;
    for (uint64_t seed = 1; seed <= 20; ++seed) draws.push_back(draw(shape, seed));
    const double largest_honest = largest_honest_error(draws, shape.terms);
    size_t must_fail = 0;
    for (const Drawn& drawn : draws) {
      const Numbers serial = kernel_for(shape.terms, Way::serial)(drawn.inputs);
      HostProblem problem(*type_, drawn.inputs, shape.rows);
      for (int way = 0; way <= static_cast<int>(type_->bytes < 4 ? Way::one_short : Way::f16_result); ++way) {
        const Kernel kernel = kernel_for(shape.terms, static_cast<Way>(way));
        const Numbers result = kernel(drawn.inputs);
        const bool is_honest = contains(honest_ways, static_cast<Way>(way));
        const double ratio = drawn.error_of(result) / largest_honest;
        if (!is_honest && ratio < 10) continue;
        must_fail += is_honest ? 0 : 1;
        for (const Numbers* answer : {&drawn.exact, &serial}) {
          EXPECT_EQ(problem.passes(result, kernel, *answer), is_honest)
              << "way " << way << ", seed " << &drawn - draws.data() + 1 << ": " << ratio
              << " times the largest honest error";
        }
      }
    }
    return must_fail;
  }

  const ElementType* type_ = find_element_type(GetParam());
};

TEST_P(Rounding, HonestSumsPassInAnyOrderAndErrorsTenTimesAsLargeFail) {
  size_t must_fail = 0;
  for (const auto& [rows, terms] :
       std::vector<std::pair<size_t, size_t>>{{1, 16}, {256, 16}, {1, 256}, {64, 1024}, {4, 4096}, {1, 65536}}) {
    for (const bool is_product : {false, true}) {
      for (const double low : {-1, 0}) must_fail += expect_right_verdicts({rows, terms, is_product, low});
    }
  }
  EXPECT_GT(must_fail, 100U);
}

// One element in `every` is small. The rest are large results, or one filler.
TEST_P(Rounding, JunkInTheSmallElementsOfABufferOfLargeOnesFails) {
  const double large = type_->name == "f16" ? 1e4 : 1e9;
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    const size_t every = size_t{2} << seed % 6;
    const std::vector<Numbers> inputs{random_numbers(*type_, 2048, -1, seed)};
    const auto kernel_with = [&](std::optional<double> junk) -> Kernel {
      return [&, junk](const std::vector<Numbers>& given) {
        Numbers result = given[0];
        for (size_t i = 0; i < result.size(); ++i) {
          const double of_large = seed % 2 == 0 ? -large : large * (2 + result[i]);
          result[i] = i % every != 0 ? of_large : junk.value_or((2 + result[i]) / 3);
        }
        return result;
      };
    };
    HostProblem problem(*type_, inputs, inputs[0].size());
    for (const std::optional<double> junk : {std::optional<double>{}, {0}, {0.5}, {-500}}) {
      const Kernel kernel = kernel_with(junk);
      EXPECT_EQ(problem.passes(kernel(inputs), kernel, kernel_with({})(inputs)), !junk) << "seed " << seed;
    }
  }
}

INSTANTIATE_TEST_SUITE_P(In, Rounding, ::testing::Values("f64", "f32", "f16", "bf16"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace warpsweep::test
