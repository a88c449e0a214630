// A measured tuning space: a CSV file with a column for each knob, and last the time, which is empty where a case
// failed.
#pragma once

#include <boost/container_hash/hash.hpp>
#include <filesystem>
#include <unordered_map>

#include "search/search_space.hpp"

namespace warpsweep::bench {

// The search sees each knob's values, and may ask whether a combination has a row. It is told only the times of the
// cases that it proposes.
class Table {
 public:
  explicit Table(const std::filesystem::path& file);
  Table(const Table&) = delete;
  Table& operator=(const Table&) = delete;

  [[nodiscard]] SearchSpace search_space() const;
  [[nodiscard]] std::optional<double> time_at(const Point& point) const { return times_.at(point); }
  [[nodiscard]] double best_time() const { return best_time_; }
  [[nodiscard]] size_t size() const { return times_.size(); }

 private:
  void add_knob(const std::vector<std::string>& values, const Location& where);

  Benchmark benchmark_;
  Sweep sweep_;
  std::unordered_map<Point, std::optional<double>, boost::hash<Point>> times_;
  double best_time_;
};

}  // namespace warpsweep::bench
