// The right answer for part or all of a buffer, and the comparisons that check a launch against that answer.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "verify/buffer.hpp"

namespace warpsweep {

// The tolerances that the benchmark and the spec's `measure` state. For a real the spec's wins, and with neither, a
// real gets the default tolerance. An integer takes only the benchmark's.
struct AskedTolerance {
  std::optional<Tolerance> by_benchmark{};
  StatedTolerance by_spec{};
  // True if the benchmark is described in the spec. Advice on tolerances then shows YAML, not C++.
  bool is_described = false;
};

// How a buffer is held to its right answer. See ws_comparing.
struct Comparing {
  double matched = 1;
  uint64_t stretch = 0;         // Each stretch of so many elements may be in any order. 0: the order counts.
  std::vector<uint8_t> only{};  // For each element of the buffer, whether it is compared. Empty: all are.
  bool has_equal_nans = false;
};

// Keeps the expected values in the same kind of memory as the results, so that the results are compared where they lie.
// Each real member of an element is a separate Part, since each has its own tolerance.
class Expectation {
 public:
  // The comparison of one number of every element, or of all the bits that no other part compares.
  struct Part {
    Comparison comparison;
    std::vector<double> sample{};  // Of the expected numbers.
    bool has_default_tolerance = false;
    // The buffer whose first contents the result is a step away from: an inout itself, or an input that is very near
    // the answer. Null if there is none.
    const Buffer* origin = nullptr;
    // What `learn_rounding` has found: the results' scales, from so many jittered launches.
    Allocation scales{};
    uint64_t jittered_launches = 0;
    std::optional<bool> has_few_inputs{};  // Most results depend on only a few input elements, and so are no long sums.
    // The results are no long sums, and their errors range smoothly from tiny to large. So the errors grow within the
    // kernel, as in the sine of a rounded angle, and a few may lie well beyond their allowance.
    bool has_long_tail = false;
    // The numbers are bytes that reals were rounded to. A few lie so near a tie that they may round either way.
    bool is_quantised = false;

    [[nodiscard]] double typical() const { return comparison.survey.typical; }
  };

  // `actual` is a part of `buffer`, and `answer` generates the values that should be there. Values that are
  // `kept` and fit take the place of `answer`.
  Expectation(Device& device, const Buffer& buffer, const Region& actual, const Generator& answer,
              const AskedTolerance& asked, bool is_from_reference, KeptContents kept = {});
  // Makes the parts. Call it once, when the benchmark has declared everything. `buffers` are all of the fixture's.
  void seal(const Comparing& comparing, const std::vector<const Buffer*>& buffers);

  [[nodiscard]] const Buffer& buffer() const { return *buffer_; }
  [[nodiscard]] const Region& actual() const { return actual_; }
  [[nodiscard]] Region answer() const { return region_of(values_); }
  [[nodiscard]] const std::vector<Part>& parts() const { return parts_; }
  [[nodiscard]] std::vector<Part>& parts() { return parts_; }
  [[nodiscard]] const AskedTolerance& asked() const { return asked_; }
  [[nodiscard]] bool is_from_reference() const { return is_from_reference_; }
  [[nodiscard]] bool is_unordered() const { return stretch_ > 0; }
  [[nodiscard]] double matched() const { return matched_; }
  [[nodiscard]] uint64_t compared_count() const { return compared_count_; }
  // The index in the buffer of the expectation's element `index`.
  [[nodiscard]] uint64_t index_in_buffer(uint64_t index) const { return start() / element_bytes() + index; }

  // The expectation is of no use afterwards.
  KeptContents give_up_answer() { return {std::move(values_), actual_.size, actual_.space, std::move(sample_)}; }
  void write_answer() const { device_->copy(actual_, values_.get()); }
  // Call after a launch, before the parts are compared. The parts of an unordered result compare a sorted copy.
  void arrange() const;
  [[nodiscard]] bool fails(const Part& part, const Difference& difference) const;

  // Whether every compared element has one value. A lone element counts only if it is 0.
  [[nodiscard]] bool is_constant() const;
  // Whether the buffer is an inout, and starts as the answer.
  [[nodiscard]] bool is_first_contents() const;

 private:
  [[nodiscard]] uint64_t element_bytes() const { return buffer_->spec().element_bytes; }
  [[nodiscard]] uint64_t start() const { return static_cast<uint64_t>(actual_.data - buffer_->region().data); }
  [[nodiscard]] Region region_of(const Allocation& memory) const { return {memory.get(), actual_.size, actual_.space}; }
  [[nodiscard]] Allocation upload(std::string_view bytes) const;
  void select_and_sort(const Comparing& comparing);
  void add_number(const Member& member, const std::vector<const Buffer*>& buffers);
  [[nodiscard]] const Buffer* origin_of(const Part& part, const std::vector<const Buffer*>& buffers) const;
  [[nodiscard]] bool is_quantised(const std::vector<const Buffer*>& buffers) const;
  void add_other_bits();
  void sort(std::string& elements) const;
  [[nodiscard]] Comparison plain_comparison() const;
  [[nodiscard]] bool holds_answer_in_any_order(const Region& region) const;
  // Whether two regions hold the same numbers, with no tolerance.
  [[nodiscard]] bool are_equal(const Region& actual, const std::byte* expected, const std::byte* only) const;

  Device* device_;
  const Buffer* buffer_;
  Region actual_;
  AskedTolerance asked_;
  bool is_from_reference_;
  Sample sample_;
  Allocation values_, mask_, only_, sorted_;
  std::vector<uint8_t> only_on_host_;  // Kept for sorting.
  const ElementType* sorted_type_ = nullptr;
  uint64_t stretch_ = 0, compared_count_;
  double matched_ = 1;
  bool has_equal_nans_ = false;
  std::vector<Part> parts_;
};

}  // namespace warpsweep
