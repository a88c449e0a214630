// The legal points of a space. A condition is tested as soon as its choices are bound, so what it rules out is never
// visited.
#pragma once

#include <exception>

#include "plan/groups.hpp"

namespace warpsweep {

// The values that a group's choices may take together.
struct GroupTable {
  enum class End { whole, too_many, too_slow, error };

  Group group;
  std::vector<uint32_t> cells{};  // Row after row, sorted. A group with no condition needs none.
  uint64_t rows = 0;
  End end = End::whole;        // Unless it is whole, the rows are only those that were found first.
  std::exception_ptr error{};  // Of a condition that could not be evaluated where all the others passed.

  [[nodiscard]] uint32_t cell(uint64_t row, size_t column) const {
    return group.conditions.empty() ? static_cast<uint32_t>(row) : cells[row * group.choices.size() + column];
  }
  [[nodiscard]] bool is_empty() const { return end == End::whole && rows == 0; }
};

class Listing {
 public:
  // Work is counted in nodes of expressions, so that a limit is the same on every machine. This is about a second's.
  static constexpr double second_of_work = 8e7;
  static constexpr double work_of_error = 300;  // Of a condition that cannot be evaluated.

  // It takes what it uses from `work`. A group stops at `most_rows`.
  Listing(const Slice& slice, double most_rows, double& work);

  [[nodiscard]] const std::vector<GroupTable>& tables() const { return tables_; }
  // For certain.
  [[nodiscard]] bool is_empty() const;
  [[nodiscard]] bool is_whole() const;
  // Unless it is whole, there are at least so many.
  [[nodiscard]] double count() const;
  // Throws the first error of a condition, unless the slice is empty anyway.
  void require_no_error() const;

  // It must be whole. The last choice changes fastest. Stops when `visit` returns false.
  void for_each(const std::function<bool(const Point&)>& visit) const;

 private:
  Point base_;
  std::vector<GroupTable> tables_;
};

// For a slice that is empty for certain: names the first condition that leaves nothing, with its place.
std::string why_empty(const Slice& slice, double work);
// "`a == b` (spec.yaml:4)".
std::string condition_text(const Space::Condition& condition);

}  // namespace warpsweep
