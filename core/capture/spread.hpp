// How two results of one launch differ, as those of atomic operations do.
#pragma once

#include <algorithm>
#include <string_view>

#include "described/elements.hpp"

namespace warpsweep::capture {

// The types of an element's numbers. There is one, unless the element is a struct.
struct Members {
  std::vector<const ElementType*> types;
  bool is_guess = false;

  [[nodiscard]] uint64_t bytes() const { return layout_of(types).bytes; }
  [[nodiscard]] bool has_narrow_reals() const { return std::ranges::any_of(types, &ElementType::is_narrow_real); }
  [[nodiscard]] bool has_nan_in(std::string_view elements) const;
};

class Spread {
 public:
  // Each kind is worse than those before it.
  enum class Kind { none, rounding, order, chaos };

  explicit Spread(Members members) : members_(std::move(members)) {}

  // Adds further elements of both results.
  void add(std::string_view one, std::string_view other);

  [[nodiscard]] Kind kind() const;
  // The largest difference between two reals.
  [[nodiscard]] double worst() const { return worst_; }
  // Whether the results differ no more than they do from launch to launch.
  [[nodiscard]] bool is_within(const Spread& noise) const;
  [[nodiscard]] bool is_worse_than(const Spread& other) const {
    return std::pair(kind(), worst_) > std::pair(other.kind(), other.worst_);
  }

 private:
  void add_reals(double one, double other);

  Members members_;
  double worst_ = 0, largest_ = 0;
  bool do_integers_differ_ = false;
  uint64_t digest_ = 0;  // 0 if both hold the same numbers, in any order.
};

}  // namespace warpsweep::capture
