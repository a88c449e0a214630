// A race's cases as names, columns and maps of launch shapes.
#pragma once

#include <map>
#include <set>

#include "report/layout.hpp"
#include "report/ranking.hpp"

namespace warpsweep {

// The variant and its knobs, after its benchmark if that races another.
std::string contender_name(const Record& record);

// The same with its launch shape.
std::string case_name(const Record& record);

// One contender's timed cases, by grid and block. A grid is its size and its text, and `auto` comes last.
struct ShapeMap {
  std::map<std::pair<Dim3, std::string>, std::map<Dim3, Entry>> rows;
  std::set<Dim3> blocks;
};
std::map<std::string, ShapeMap> shape_maps(const Race& race);

// A warning's number in the `notes` column is its place in `warnings`, which gains those that are new.
std::vector<Column> race_columns(const Race& race, const std::vector<Entry>& shown, std::vector<std::string>& warnings);

}  // namespace warpsweep
