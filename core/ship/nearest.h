// The rule by which a problem that was not swept borrows a swept problem's kernel. warpsweep and the launchers that it
// writes both follow this one copy, which is C++14.
#ifndef WARPSWEEP_NEAREST_H
#define WARPSWEEP_NEAREST_H

namespace warpsweep_launching {

// The distance to a problem whose kernel cannot serve.
constexpr double too_far = 1e300;

// One parameter of a swept problem. A word stands as its index in a list of words.
struct Swept {
  double value;
  bool must_match;
};

// A real that a caller has held as a float still matches.
inline bool matches(double swept, double given) {
  return swept == given || (given == static_cast<double>(static_cast<float>(swept)) && swept < 1e7 && swept > -1e7);
}

// The product of the parameters' ratios, each taken as at least 1. That orders problems as the summed log ratio does.
inline double distance(const Swept* swept, const double* given, int parameters) {
  constexpr double without_ratio = 1e6;  // For a zero, or for opposite signs.
  double product = 1;
  for (int i = 0; i < parameters; ++i) {
    const double value = swept[i].value;
    if (matches(value, given[i])) continue;
    if (swept[i].must_match) return too_far;
    const double ratio = value * given[i] > 0 ? value / given[i] : without_ratio;
    product *= ratio > 1 ? ratio : 1 / ratio;
  }
  return product;
}

// The index of the nearest of `count` candidates that fits, or -1. Of two that are equally near, the earlier wins.
template <class Distance, class Fits>
int nearest_that_fits(int count, Distance distance_to, Fits fits) {
  int refused = -1;
  double refused_distance = 0;
  while (true) {
    int nearest = -1;
    double least = too_far;
    for (int i = 0; i < count; ++i) {
      const double distance = distance_to(i);
      const bool is_untried = distance > refused_distance || (distance == refused_distance && i > refused);
      if (!is_untried || distance >= least) continue;
      nearest = i;
      least = distance;
    }
    if (nearest < 0 || fits(nearest)) return nearest;
    refused = nearest;
    refused_distance = least;
  }
}

}  // namespace warpsweep_launching

#endif
