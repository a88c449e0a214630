// A contest's times, by launch shape.
#pragma once

#include <map>
#include <set>

#include "results/ranking.hpp"

namespace warpsweep {

// The timed cases of one contender (a variant with its knobs), by grid and block. A row's key is the grid's size and
// text, and `auto` sorts last.
struct ShapeMap {
  std::map<std::pair<Dim3, std::string>, std::map<Dim3, Entry>> rows;
  std::set<Dim3> blocks;
};

// A map for each of the hundred fastest contenders that have three cases or more, by the contender's name.
std::map<std::string, ShapeMap> shape_maps(const Contest& contest);

}  // namespace warpsweep
