// The default tolerance on formulas that are no plain sums: cancellation, hidden sums, and errors that lean.
#include <bit>

#include "support/fixtures.hpp"
#include "support/host_problem.hpp"

namespace warpsweep::test {
namespace {

// Whether a kernel that works in f32 passes against the same formula in double.
template <class Formula>
bool passes_in_f32(const std::vector<Numbers>& inputs, size_t results, const Formula& formula) {
  const auto kernel_in = [&]<class Real>(Real /*example*/) -> Kernel {
    return [&](const std::vector<Numbers>& given) {
      Numbers result(results);
      for (size_t i = 0; i < results; ++i) result[i] = formula(Real{}, given[0], i);
      return result;
    };
  };
  const Kernel kernel = kernel_in(float{});
  return HostProblem(*find_element_type("f32"), inputs, results)
      .passes(kernel(inputs), kernel, kernel_in(double{})(inputs));
}

TEST(DefaultTolerance, AllowsCancellationAgainstAConstant) {
  const std::vector<Numbers> x{random_numbers(*find_element_type("f32"), 65536, -1, 1)};
  EXPECT_TRUE(passes_in_f32(x, 65536,
                            []<class Real>(Real, const Numbers& in, size_t i) { return 1 - std::exp(-Real(in[i])); }));
  EXPECT_TRUE(
      passes_in_f32(x, 65536, []<class Real>(Real, const Numbers& in, size_t i) { return 1 - std::cos(Real(in[i])); }));
  EXPECT_TRUE(passes_in_f32(x, 65536, []<class Real>(Real, const Numbers& in, size_t i) {
    const Real wide = 10 * Real(in[i]);
    return wide / 2 * (1 + std::erf(wide / std::sqrt(Real{2})));
  }));
}

TEST(DefaultTolerance, AllowsSmallResultsTheRoundingOfLargerOperands) {
  const std::vector<Numbers> x{random_numbers(*find_element_type("f32"), 4096, -1, 1)};
  EXPECT_TRUE(passes_in_f32(
      x, 4096, []<class Real>(Real, const Numbers& in, size_t i) { return std::exp(Real(in[i]) / 100) - 1; }));
}

TEST(DefaultTolerance, AllowsTheSineOfARoundedAngleButNoFaultInAFewElements) {
  constexpr size_t count = size_t{4096} * 32;
  const std::vector<Numbers> x{random_numbers(*find_element_type("f32"), count, -1, 1)};
  EXPECT_TRUE(passes_in_f32(x, count, []<class Real>(Real, const Numbers& in, size_t i) {
    const size_t position = i / 32;
    const Real angle = Real(position) * std::pow(Real{10000}, -Real(i % 32) / 32);
    return Real(in[i]) * std::cos(angle) - Real(in[i ^ 1]) * std::sin(angle);
  }));
  EXPECT_FALSE(passes_in_f32(x, count, []<class Real>(Real, const Numbers& in, size_t i) {
    return Real(in[i]) * (std::is_same_v<Real, float> && i % 100 == 0 ? Real(3.002) : 3);
  }));
}

TEST(DefaultTolerance, GivesAFewOperationsNoRoomForAMissingTerm) {
  const std::vector<Numbers> x{random_numbers(*find_element_type("f32"), 4096, -1, 1)};
  EXPECT_FALSE(passes_in_f32(x, 4096, []<class Real>(Real, const Numbers& in, size_t i) {
    const Real decay = std::is_same_v<Real, double> ? Real(1e-5) : 0;
    return 3 * Real(in[i]) * (1 - decay);
  }));
}

TEST(DefaultTolerance, AllowsLongSumsOfSquaresOfEqualTermsAndBehindAReluOrADivision) {
  constexpr size_t terms = 65536;
  const auto sum_of = []<class Real>(Real sum, const Numbers& in, size_t first, size_t count, auto term) {
    for (size_t j = first; j < first + count; ++j) sum += term(Real(in[j]));
    return sum;
  };
  const auto itself = [](auto value) { return value; };
  for (uint64_t seed = 1; seed <= 20; ++seed) {
    const std::vector<Numbers> x{random_numbers(*find_element_type("f32"), terms, -1, seed)};
    EXPECT_TRUE(passes_in_f32(x, 1, [&](auto zero, const Numbers& in, size_t) {
      return sum_of(zero, in, 0, terms, [](auto value) { return value * value; });
    })) << seed;
    EXPECT_TRUE(passes_in_f32(x, 4, [&]<class Real>(Real zero, const Numbers& in, size_t i) {
      return std::exp(Real(in[i])) / sum_of(zero, in, 0, terms, [](Real value) { return std::exp(value); });
    })) << seed;
    EXPECT_TRUE(passes_in_f32(x, 256, [&](auto zero, const Numbers& in, size_t i) {
      return std::max(zero, sum_of(zero, in, 200 * i, 8192, itself));
    })) << seed;
    EXPECT_TRUE(passes_in_f32({Numbers(terms, x[0][0])}, 1, [&](auto zero, const Numbers& in, size_t) {
      return sum_of(zero, in, 0, terms, itself);
    })) << seed;
  }
}

// A 64 x 64 product whose f32 sums are cut short after every 16 terms, as a tensor core's are.
Numbers truncated_product(const std::vector<Numbers>& inputs, bool truncates) {
  const size_t depth = inputs[0].size() / 64;
  Numbers result(size_t{64} * 64);
  for (size_t i = 0; i < result.size(); ++i) {
    for (size_t j = 0; j < depth; ++j) {
      result[i] += inputs[0][i / 64 * depth + j] * inputs[1][i % 64 * depth + j];
      if (truncates && j % 16 == 15) result[i] = std::bit_cast<double>(std::bit_cast<uint64_t>(result[i]) >> 29 << 29);
    }
  }
  return result;
}

TEST(DefaultTolerance, AllowsTheTruncationOfTensorCores) {
  const ElementType& f16 = *find_element_type("f16");
  for (const double low : {-1, 0}) {
    const std::vector<Numbers> inputs{random_numbers(f16, size_t{64} * 16384, low, random_bits(1, 0)),
                                      random_numbers(f16, size_t{64} * 16384, low, random_bits(1, 1))};
    const Kernel kernel = [](const std::vector<Numbers>& given) { return truncated_product(given, true); };
    HostProblem problem(f16, inputs, size_t{64} * 64, find_element_type("f32"));
    EXPECT_TRUE(problem.passes(kernel(inputs), kernel, truncated_product(inputs, false))) << low;
  }
}

template <class Real>
Numbers softmax(const Numbers& logits, double width, size_t summed) {
  Real sum = 0;
  for (size_t j = 0; j < summed; ++j) sum += std::exp(Real(width) * (Real(logits[j]) - 1));
  Numbers result;
  for (const double logit : logits) result.push_back(std::exp(Real(width) * (Real(logit) - 1)) / sum);
  return result;
}

TEST(DefaultTolerance, AllowsASoftmaxsSerialSumAndNotATailLeftOutOfIt) {
  constexpr size_t count = 50257;
  for (const auto* type : {find_element_type("f32"), find_element_type("bf16")}) {
    for (const double width : {1, 3, 5, 10, 30, 80}) {
      const std::vector<Numbers> logits{random_numbers(*type, count, -1, 1)};
      HostProblem problem(*type, logits, count);
      for (const size_t summed : {count, count - count / 12}) {
        const Kernel kernel = [&](const std::vector<Numbers>& given) {
          return softmax<float>(given[0], width, summed);
        };
        EXPECT_EQ(problem.passes(kernel(logits), kernel, softmax<double>(logits[0], width, count)), summed == count)
            << type->name << ", up to " << width;
      }
    }
  }
}

}  // namespace
}  // namespace warpsweep::test
