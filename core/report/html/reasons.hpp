// Why cases are slow, by source line, as data for reasons.js.
#pragma once

#include <map>

#include "explain/line_costs.hpp"
#include "report/html/metric_data.hpp"
#include "results/results.hpp"

namespace warpsweep::html {

// Gathers one run's reasons (a case's costly lines and their causes), and the source lines that they show. Cases share
// the source files, so files() is complete only after the last call of reasons_for().
class Reasons {
 public:
  explicit Reasons(const Results& results) : results_(&results) {}

  // A reason for each of the entries that has a profile or counted accesses.
  Json reasons_for(const std::vector<Entry>& entries);
  // The source files, which the reasons name by index. A file holds only the lines near a line that has a cost.
  [[nodiscard]] const Json& files() const { return files_; }

 private:
  struct File {
    size_t number = 0;
    std::vector<std::string> lines;
  };

  Json reason_for(const Record& record);
  // Puts the source lines near `place` into the page, and returns their file's index in files().
  size_t include_source_of(const LineCost& place, const Record& record);

  const Results* results_;
  std::map<std::pair<std::string, std::string>, File> read_;  // By the plugin's hash and the file's path.
  Json files_ = Json::array();
};

}  // namespace warpsweep::html
