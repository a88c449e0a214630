// The default tolerance lies between honest rounding and ten times that. Host functions stand in for the kernels.
#include "verify/rounding.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <deque>

#include "model/text.hpp"
#include "support/emulator.hpp"
#include "support/fixtures.hpp"
#include "verify/findings.hpp"

namespace warpsweep::test {
namespace {

using Numbers = std::vector<double>;
// From each input's numbers to the result's.
using Kernel = std::function<Numbers(const std::vector<Numbers>&)>;

double rounded(const ElementType& type, double value) {
  uint64_t bits = 0;
  store_number(type, value, &bits);
  return real_value(type, &bits);
}

Numbers random_numbers(const ElementType& type, size_t count, double low, uint64_t seed) {
  Numbers numbers(count);
  for (size_t i = 0; i < count; ++i)
    numbers[i] = rounded(type, low + (1 - low) * static_cast<double>(random_bits(seed, i) >> 11) * 0x1p-53);
  return numbers;
}

// Inputs of one type and an output, on which kernels are judged as a Checker judges them.
class HostProblem {
 public:
  HostProblem(const ElementType& type, const std::vector<Numbers>& inputs, size_t results,
              const ElementType* result_type = nullptr)
      : type_(&type), result_type_(result_type != nullptr ? result_type : &type) {
    for (const Numbers& input : inputs) add(BufferRole::input, type, input);
    add(BufferRole::output, *result_type_, Numbers(results));
  }

  bool passes(const Numbers& result, const Kernel& kernel, const Numbers& answer) {
    Expectation expectation(*device_, output(), output().region(), generator_for(*result_type_, answer), {}, false);
    expectation.seal({}, all_);
    write(result);
    const auto findings = [&] { return compare_results(*device_, {&expectation}, true); };
    const auto launch = [&](const Action& jitter_inputs) {
      jitter_inputs();
      write(kernel(read_inputs()));
      return true;
    };
    if (may_be_rounding(findings())) learn_rounding(*device_, all_, {&expectation}, {launch});
    return worst_failure(findings()) == nullptr && !findings().front().drifts();
  }

 private:
  [[nodiscard]] const Buffer& output() const { return buffers_.back(); }
  static Generator generator_for(const ElementType& type, const Numbers& numbers) {
    return [&type, &numbers](uint64_t first, uint64_t count, void* out) {
      for (uint64_t i = 0; i < count; ++i)
        store_number(type, numbers[first + i], static_cast<char*>(out) + i * type.bytes);
    };
  }
  void add(BufferRole role, const ElementType& type, const Numbers& numbers) {
    const BufferSpec spec{"",           "",
                          role,         MemoryKind::device,
                          type.bytes,   numbers.size(),
                          {{&type, 0}}, std::vector<uint8_t>(type.bytes, 0xff)};
    all_.push_back(&buffers_.emplace_back(*device_, spec, generator_for(type, numbers), buffers_.size()));
  }
  void write(const Numbers& result) {
    device_->generate(output().region(), result_type_->bytes, generator_for(*result_type_, result));
  }
  std::vector<Numbers> read_inputs() {
    std::vector<Numbers> inputs;
    for (const Buffer& buffer : buffers_) {
      if (buffer.is_result()) continue;
      std::string bytes(buffer.region().size, '\0');
      device_->read(bytes.data(), buffer.region());
      Numbers& numbers = inputs.emplace_back(buffer.spec().count);
      for (size_t i = 0; i < numbers.size(); ++i) numbers[i] = real_value(*type_, &bytes[i * type_->bytes]);
    }
    return inputs;
  }

  Device* device_ = &shared_emulator();
  const ElementType* type_;
  const ElementType* result_type_;
  std::deque<Buffer> buffers_;
  std::vector<const Buffer*> all_;
};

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
