// Why cases are slow, by source line, as data for reasons.js.
#pragma once

#include <map>

#include "explain/line_costs.hpp"
#include "report/html/metric_data.hpp"
#include "results/results.hpp"

namespace warpsweep::html {

// Gathers one run's reasons, and the source lines that they need.
class Reasons {
 public:
  explicit Reasons(const Results& results) : results_(&results) {}

  // One for each of these cases that was counted by source line.
  Json reasons_for(const std::vector<Entry>& entries);
  // The files that those name by number. Each has only the lines near one that has a cost.
  [[nodiscard]] const Json& files() const { return files_; }

 private:
  struct File {
    size_t number = 0;
    std::vector<std::string> lines;
  };

  Json reason_for(const Record& record);
  // Puts the lines near that one into the page, and returns their file's number.
  size_t include_source_of(const LineCost& place, const Record& record);

  const Results* results_;
  std::map<std::pair<std::string, std::string>, File> read_;  // By the plugin's hash and the file's path.
  Json files_ = Json::array();
};

}  // namespace warpsweep::html
