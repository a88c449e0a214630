// A problem whose kernels are host functions, for tests of the default tolerance.
#pragma once

#include <deque>

#include "model/statistics.hpp"
#include "support/emulator.hpp"
#include "verify/findings.hpp"
#include "verify/rounding.hpp"

namespace warpsweep::test {

using Numbers = std::vector<double>;
// From each input's numbers to the result's.
using Kernel = std::function<Numbers(const std::vector<Numbers>&)>;

inline double rounded(const ElementType& type, double value) {
  uint64_t bits = 0;
  store_number(type, value, &bits);
  return real_value(type, &bits);
}

inline Numbers random_numbers(const ElementType& type, size_t count, double low, uint64_t seed) {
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

}  // namespace warpsweep::test
