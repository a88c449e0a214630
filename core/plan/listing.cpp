#include "plan/listing.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <span>

#include "plan/binding.hpp"

namespace warpsweep {
namespace {

using End = GroupTable::End;

class TableFiller {
 public:
  TableFiller(const Slice& slice, GroupTable& table, double most_rows, double& work)
      : binding_(*slice.space),
        table_(&table),
        steps_(steps_through(*slice.space, table.group)),
        most_rows_(most_rows),
        work_(&work) {
    binding_.move_to(slice.base);
  }

  void fill() {
    std::exception_ptr error;
    if (!steps_.empty() || pass(table_->group.conditions, error)) descend(0, error);
    if (table_->end == End::whole) sort_rows();
  }

 private:
  // One that cannot be evaluated passes for now, since a condition that is tested later may be its guard.
  bool pass(const std::vector<size_t>& conditions, std::exception_ptr& error) {
    return std::ranges::all_of(conditions, [&](size_t index) {
      const Space::Condition& condition = binding_.space().conditions()[index];
      *work_ -= static_cast<double>(condition.cost);
      try {
        return binding_.passes(condition);
      } catch (const UserError&) {
        *work_ -= Listing::work_of_error;
        if (!error) error = std::current_exception();
        return true;
      }
    });
  }

  void descend(size_t depth, const std::exception_ptr& earlier_error) {
    if (depth == steps_.size()) return add_row(earlier_error);
    const Step& step = steps_[depth];
    const uint32_t size = binding_.space().choices()[step.choice].size;
    for (uint32_t index = 0; index < size && table_->end == End::whole; ++index) {
      binding_.set(step.choice, index);
      std::exception_ptr error = earlier_error;
      if (--*work_ < 0) {
        table_->end = End::too_slow;
      } else if (pass(step.conditions, error)) {
        descend(depth + 1, error);
      }
    }
  }

  void add_row(const std::exception_ptr& error) {
    if (error) {
      table_->end = End::error;
      table_->error = error;
      return;
    }
    for (const size_t choice : table_->group.choices) table_->cells.push_back(binding_.point()[choice]);
    if (static_cast<double>(++table_->rows) > most_rows_) table_->end = End::too_many;
  }

  void sort_rows() {
    const size_t width = table_->group.choices.size();
    const auto row_at = [&](size_t row) { return std::span(table_->cells).subspan(row * width, width); };
    std::vector<size_t> order(table_->rows);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::sort(order, std::ranges::lexicographical_compare, row_at);
    std::vector<uint32_t> sorted;
    sorted.reserve(table_->cells.size());
    for (const size_t row : order) std::ranges::copy(row_at(row), std::back_inserter(sorted));
    table_->cells = std::move(sorted);
  }

  Binding binding_;
  GroupTable* table_;
  std::vector<Step> steps_;
  double most_rows_;
  double* work_;
};

// Takes the choices in the space's order. Each narrows its group's sorted rows to those that have its value.
class TableWalker {
 public:
  TableWalker(const std::vector<GroupTable>& tables, Point base) : tables_(&tables), point_(std::move(base)) {
    for (size_t table = 0; table < tables.size(); ++table) {
      rows_.emplace_back(0, tables[table].rows);
      for (size_t column = 0; column < tables[table].group.choices.size(); ++column)
        columns_.push_back({tables[table].group.choices[column], table, column});
    }
    std::ranges::sort(columns_, {}, &Column::choice);
  }

  bool walk(size_t depth, const std::function<bool(const Point&)>& visit) {
    if (depth == columns_.size()) return visit(point_);
    const Column& column = columns_[depth];
    const GroupTable& table = (*tables_)[column.table];
    const auto [first, end] = rows_[column.table];
    for (uint64_t row = first, next = first; row < end; row = next) {
      point_[column.choice] = table.cell(row, column.index);
      while (next < end && table.cell(next, column.index) == point_[column.choice]) ++next;
      rows_[column.table] = {row, next};
      if (!walk(depth + 1, visit)) return false;
    }
    rows_[column.table] = {first, end};
    return true;
  }

 private:
  struct Column {
    size_t choice, table, index;
  };

  const std::vector<GroupTable>* tables_;
  Point point_;
  std::vector<Column> columns_;
  std::vector<std::pair<uint64_t, uint64_t>> rows_;  // For each table, from the first up to the second.
};

}  // namespace

Listing::Listing(const Slice& slice, double most_rows, double& work) : base_(slice.base) {
  std::vector<Group> groups = groups_of(slice);
  // A small group that is empty spares the large ones.
  std::ranges::stable_sort(groups, {}, [&](const Group& group) { return slice.space->combinations(group.choices); });
  for (Group& group : groups) {
    GroupTable& table = tables_.emplace_back(GroupTable{std::move(group)});
    if (table.group.conditions.empty()) {
      table.rows = slice.space->choices()[table.group.choices.front()].size;
    } else {
      TableFiller(slice, table, most_rows, work).fill();
    }
    if (table.is_empty()) return;
  }
}

bool Listing::is_empty() const { return !tables_.empty() && tables_.back().is_empty(); }

bool Listing::is_whole() const {
  return is_empty() || std::ranges::all_of(tables_, [](const GroupTable& table) { return table.end == End::whole; });
}

double Listing::count() const {
  double count = 1;
  for (const GroupTable& table : tables_) count *= static_cast<double>(table.rows);
  return count;
}

void Listing::require_no_error() const {
  for (const GroupTable& table : tables_) {
    if (table.error && !is_empty()) std::rethrow_exception(table.error);
  }
}

void Listing::for_each(const std::function<bool(const Point&)>& visit) const {
  if (!is_empty()) TableWalker(tables_, base_).walk(0, visit);
}

std::string condition_text(const Space::Condition& condition) {
  const Location& where = condition.expression->where;
  return fmt::format("`{}` ({}:{})", to_text(*condition.expression), where.file, where.line);
}

std::string why_empty(const Slice& slice, double work) {
  const auto is_emptied_by = [&](size_t first, size_t last) {
    Slice fewer = slice;
    fewer.conditions = {slice.conditions.data() + first, slice.conditions.data() + last + 1};
    double work_left = work;
    return Listing(fewer, 0, work_left).is_empty();
  };
  std::vector<size_t> places(slice.conditions.size());
  std::iota(places.begin(), places.end(), 0);
  const size_t last =
      *std::partition_point(places.begin(), places.end() - 1, [&](size_t one) { return !is_emptied_by(0, one); });
  return condition_text(slice.space->conditions()[slice.conditions[last]]) +
         (is_emptied_by(last, last) ? " is never true" : " is never true where the conditions before it are");
}

}  // namespace warpsweep
