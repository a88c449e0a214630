// The first case of a problem that `where` allows. A reference takes its macros from such a case.
#pragma once

#include <deque>
#include <map>

#include "plan/sweeps.hpp"

namespace warpsweep {

// Knows only the variants that are swept over macros under a condition. The plugins must outlive it.
class FirstCases {
 public:
  FirstCases(const Spec& spec, const std::vector<Plugin>& plugins, DeviceKind kind);

  // A case of `preferred` if there is one, and otherwise of any such variant. Empty if the problem has none.
  const std::optional<Case>& of(const Problem& problem, const std::string& preferred);

 private:
  struct Origin {
    const Space* space = nullptr;
    Point point;  // Its choices of the problem count.
  };

  void add_problems_of(const Space& space);

  std::deque<Space> spaces_;
  std::map<std::string, std::vector<Origin>> origins_;  // Both maps are by the problem's key.
  std::map<std::string, std::optional<Case>> found_;
};

}  // namespace warpsweep
