// A contest's times, by launch shape.
#pragma once

#include <map>
#include <set>

#include "results/ranking.hpp"

namespace warpsweep {

// One contender's timed cases, by grid and block. A grid is its size and its text, and `auto` comes last.
struct ShapeMap {
  std::map<std::pair<Dim3, std::string>, std::map<Dim3, Entry>> rows;
  std::set<Dim3> blocks;
};

// By the contender's name, for the hundred fastest of those that have three cases or more.
std::map<std::string, ShapeMap> shape_maps(const Contest& contest);

}  // namespace warpsweep
