// Legal points of a slice that may be far too large to list.
#pragma once

#include "model/search.hpp"
#include "plan/binding.hpp"
#include "plan/listing.hpp"
#include "search/random.hpp"

namespace warpsweep {

// It lists the groups that it can within its `work`, and draws from those evenly. In the others it tries points at
// random, and repairs some that fail. What it gives depends only on the arguments, and never on earlier calls.
class Sampler {
 public:
  Sampler(Slice slice, double work);

  [[nodiscard]] const Slice& slice() const { return slice_; }
  [[nodiscard]] const Listing& listing() const { return listing_; }

  // Empty if it finds none within `work`, from which it takes what it uses.
  std::optional<Point> draw(Random& random, double& work);
  // The point itself, or else a legal one near it in which the `kept` choice is as it was.
  std::optional<Point> legal_near(const Point& point, std::optional<size_t> kept, Random& random, double& work);
  // Exact, if every group was listed.
  SpaceSize size(Random& random, double work);
  // For a slice in which `draw` finds nothing: names the condition that is most to blame.
  std::string why_nothing_is_found(Random& random, double work);

 private:
  void scatter(const std::vector<size_t>& choices, Random& random);
  bool draw_unlisted(const Group& group, Random& random, double& work);
  double estimate_once(const std::vector<Step>& steps, Random& random, double& work);

  Slice slice_;
  Listing listing_;
  Binding binding_;
};

}  // namespace warpsweep
