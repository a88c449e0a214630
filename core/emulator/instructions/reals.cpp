// Arithmetic on reals. What PTX lets a GPU approximate is worked out as well as the host can.
#include <algorithm>
#include <cfenv>
#include <cfloat>

#include "emulator/instructions/lanewise.hpp"
#include "emulator/instructions/real_formats.hpp"

namespace warpsweep::emulator {
namespace {

template <class T, size_t>
using Repeated = T;

struct RealOptions {
  Type type;
  Rounding rounding = Rounding::nearest_even;
  bool flushes = false, saturates = false, has_floor = false;

  explicit RealOptions(Decoder& decoder)
      : type(decoder.take_type()),
        rounding(take_rounding(decoder)),
        flushes(decoder.take("ftz")),
        saturates(decoder.take("sat")),
        has_floor(type.element_bits() == 16 && decoder.take("relu")) {}

  [[nodiscard]] bool is_plain_f32() const { return type.name == "f32" && !flushes && !saturates; }
};

void round_as(Rounding rounding, Instruction& instruction) {
  if (rounding == Rounding::nearest_even) return;
  const int mode = rounding == Rounding::toward_zero ? FE_TOWARDZERO
                   : rounding == Rounding::down      ? FE_DOWNWARD
                                                     : FE_UPWARD;
  instruction.run = [mode, run = std::move(instruction.run)](Warp& warp, LaneMask lanes) {
    std::fesetround(mode);
    run(warp, lanes);
    std::fesetround(FE_TONEAREST);
  };
}

// Each element is worked out in double, and rounded once.
template <class Function, size_t... I>
void compute_halves(Decoder& decoder, const RealOptions& options, const Function& function,
                    std::index_sequence<I...> /*inputs*/) {
  const RealFormat format = format_of(decoder, options.type);
  const double least_normal = real_from_bits(format, uint64_t{1} << format.fraction_bits);
  compute(decoder, [=](Repeated<uint32_t, I>... operands) {
    const auto flush = [&](uint32_t bits) { return options.flushes ? flushed(format, bits) : bits; };
    uint32_t results = 0;
    for (unsigned shift = 0; shift < options.type.bits; shift += 16) {
      double result = function(real_from_bits(format, flush(operands >> shift))...);
      if (options.saturates) result = within_unit(result);
      if (options.has_floor && result <= 0) result = 0;
      // Flush a result that would be subnormal if rounded with no limit on its exponent, even if it rounds up to a
      // normal number here.
      if (options.flushes && real_from_bits(format, real_to_bits(format, 2 * std::abs(result))) < 2 * least_normal)
        result = std::copysign(0.0, result);
      results |= real_to_bits(format, result) << shift;
    }
    return results;
  });
}

template <class Function, size_t... I>
void compute_real(Decoder& decoder, const RealOptions& options, const Function& function,
                  std::index_sequence<I...> inputs) {
  if (options.type.element_bits() == 16) return compute_halves(decoder, options, function, inputs);
  if (options.type.name == "f64")
    return round_as(options.rounding, compute(decoder, [=](Repeated<double, I>... x) -> double {
                      const auto flush = [](double value) { return std::abs(value) < DBL_MIN ? 0 * value : value; };
                      return options.flushes ? flush(function(flush(x)...)) : function(x...);
                    }));
  if (options.is_plain_f32())
    return round_as(options.rounding,
                    compute(decoder, [=](Repeated<float, I>... x) { return with_gpu_nan(function(x...)); }));
  if (options.type.name != "f32") decoder.refuse();
  round_as(options.rounding, compute(decoder, [=](Repeated<float, I>... x) {
             const auto flush = [&](float value) { return options.flushes ? flushed(value) : value; };
             float result = flush(function(flush(x)...));
             if (options.flushes && std::abs(result) == FLT_MIN &&
                 std::abs(static_cast<float>(2 * function(double{flush(x)}...))) < 2 * FLT_MIN)
               result = std::copysign(0.0F, result);  // The same rule as in compute_halves.
             return options.saturates ? within_unit(result) : with_gpu_nan(result);
           }));
}

// `function` takes floats or doubles, and returns the same type.
template <size_t Inputs, class Function>
void compute_real(Decoder& decoder, const Function& function) {
  compute_real(decoder, RealOptions(decoder), function, std::make_index_sequence<Inputs>());
}

template <class Operation>
void decode_operation(Decoder& decoder) {
  compute_real<2>(decoder, Operation());
}

// Cloned because x86-64 does not promise an FMA instruction, and the C library's fma costs a call for each lane.
#ifdef __x86_64__
__attribute__((target_clones("fma", "default")))
#endif
void fuse_floats(Registers& registers, Slot out, Slot a, Slot b, Slot c, LaneMask lanes) {
  Lanes<uint32_t> results;
  for (unsigned lane = 0; lane < warp_size; ++lane) {
    const float result =
        std::fma(registers.at<float>(a, lane), registers.at<float>(b, lane), registers.at<float>(c, lane));
    results[lane] = to_word(with_gpu_nan(result));
  }
  if (lanes != all_lanes) return registers.write(out, results, lanes);
  registers.write(out, results, all_lanes);
}

// The product of two halves is exact in double, and the error of the sum can be had exactly too.
double fuse_halves(double a, double b, double c) {
  const double product = a * b;
  const double sum = product + c;
  const double part_of_c = sum - product;
  return rounded_to_odd(sum, (product - (sum - part_of_c)) + (c - part_of_c));
}

void decode_multiply_add(Decoder& decoder) {
  const RealOptions options(decoder);
  const auto inputs = std::make_index_sequence<3>();
  if (options.type.element_bits() == 16) return compute_halves(decoder, options, fuse_halves, inputs);
  if (!options.is_plain_f32())
    return compute_real(
        decoder, options, [](auto a, auto b, auto c) { return std::fma(a, b, c); }, inputs);
  const std::array in{decoder.input(1, "f32"), decoder.input(2, "f32"), decoder.input(3, "f32")};
  round_as(options.rounding, decoder.emit([in, out = decoder.output(0)](Warp& warp, LaneMask lanes) {
    fuse_floats(warp.registers, out, in[0], in[1], in[2], lanes);
  }));
}

// div.approx multiplies by a reciprocal, which is zero for a very large divisor.
void decode_real_division(Decoder& decoder) {
  compute_real<2>(decoder, [is_rough = decoder.take_one_of({"approx", "full"}) == "approx"]<class T>(T a, T b) {
    return is_rough && std::abs(b) > T{0x1p126} ? a * std::copysign(T{0}, b) : a / b;
  });
}

void decode_function_of_one(Decoder& decoder) {
  static const std::map<std::string_view, double (*)(double)> functions{
      {"rsqrt", [](double x) { return 1 / std::sqrt(x); }}, {"sin", [](double x) { return std::sin(x); }},
      {"cos", [](double x) { return std::cos(x); }},        {"lg2", [](double x) { return std::log2(x); }},
      {"ex2", [](double x) { return std::exp2(x); }},       {"tanh", [](double x) { return std::tanh(x); }}};
  decoder.take("approx");
  if (decoder.name() == "rcp") return compute_real<1>(decoder, [](auto x) { return 1 / x; });
  if (decoder.name() == "sqrt") return compute_real<1>(decoder, [](auto x) { return std::sqrt(x); });
  compute_real<1>(decoder,
                  [function = functions.at(decoder.name())]<class T>(T x) { return static_cast<T>(function(x)); });
}

// min and max ignore a NaN operand unless they have .NaN, and take -0 as less than +0.
void decode_real_extreme(Decoder& decoder) {
  const bool is_max = decoder.name() == "max";
  const bool keeps_nan = decoder.take("NaN");
  const bool is_of_sizes = decoder.take("xorsign") && decoder.take("abs");
  compute_real<2>(decoder, [=]<class T>(T a, T b) {
    const T sign = std::signbit(a) != std::signbit(b) ? -1 : 1;
    if (is_of_sizes) std::tie(a, b) = std::pair(std::abs(a), std::abs(b));
    const bool is_less = a < b || (a == b && std::signbit(a));
    const T extreme = std::isunordered(a, b) ? (std::isnan(a) == keeps_nan ? a : b) : is_less == is_max ? b : a;
    return is_of_sizes ? std::copysign(extreme, sign) : extreme;
  });
}

void decode_sign_copy(Decoder& decoder) {
  with_word(decoder.take_type().bits > 32, [&]<class T>(T) {
    compute(decoder, [](T sign, T size) -> T { return (sign & ~(~T{0} >> 1)) | (size & ~T{0} >> 1); });
  });
}

void decode_class_test(Decoder& decoder) {
  static const std::map<std::string_view, std::vector<int>> tests{
      {"finite", {FP_ZERO, FP_SUBNORMAL, FP_NORMAL}},
      {"number", {FP_ZERO, FP_SUBNORMAL, FP_NORMAL, FP_INFINITE}},
      {"infinite", {FP_INFINITE}},
      {"notanumber", {FP_NAN}},
      {"normal", {FP_ZERO, FP_NORMAL}},
      {"subnormal", {FP_SUBNORMAL}}};
  const auto test = std::ranges::find_if(tests, [&](const auto& one) { return decoder.take(one.first); });
  if (test == tests.end()) decoder.refuse();
  const auto compute_for = [&]<class T>(T) {
    compute(decoder, [&classes = test->second](T x) { return std::ranges::count(classes, std::fpclassify(x)) > 0; });
  };
  decoder.take_type().bits > 32 ? compute_for(double{}) : compute_for(float{});
}

}  // namespace

InstructionTable real_instructions() {
  return {{"add", decode_operation<std::plus<>>},
          {"sub", decode_operation<std::minus<>>},
          {"mul", decode_operation<std::multiplies<>>},
          {"fma", decode_multiply_add},
          {"mad", decode_multiply_add},
          {"div", decode_real_division},
          {"rcp", decode_function_of_one},
          {"sqrt", decode_function_of_one},
          {"rsqrt", decode_function_of_one},
          {"sin", decode_function_of_one},
          {"cos", decode_function_of_one},
          {"lg2", decode_function_of_one},
          {"ex2", decode_function_of_one},
          {"tanh", decode_function_of_one},
          {"min", decode_real_extreme},
          {"max", decode_real_extreme},
          {"abs", [](Decoder& decoder) { compute_real<1>(decoder, [](auto x) { return std::abs(x); }); }},
          {"neg", [](Decoder& decoder) { compute_real<1>(decoder, std::negate<>()); }},
          {"copysign", decode_sign_copy},
          {"testp", decode_class_test}};
}

}  // namespace warpsweep::emulator
