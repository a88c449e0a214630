// Which worker gets which case.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "store/tickets.hpp"

namespace warpsweep {

// A worker takes a whole problem, so that its inputs are made once and its rivals meet on one GPU. Once none is left,
// an idle worker takes half of what another has yet to start, if their GPUs are of one model.
class Dealer {
 public:
  struct Deal {
    Case which;
    int64_t attempt = 1;
  };

  // `models` has each worker's device name.
  Dealer(const Run& run, const Tickets& tickets, std::vector<std::string> models)
      : reader_(run), tickets_(&tickets), models_(std::move(models)), hands_(models_.size()) {}

  std::optional<Deal> next(size_t worker);

 private:
  void deal_problem(std::deque<Deal>& hand);
  void share_with(size_t worker);

  CaseReader reader_;
  const Tickets* tickets_;
  size_t dealt_ = 0;
  std::vector<std::string> models_;
  std::vector<std::deque<Deal>> hands_;
};

}  // namespace warpsweep
