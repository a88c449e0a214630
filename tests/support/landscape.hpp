// A search that needs no GPU, of tests/plugins/landscape.cu.
#pragma once

#include <string>

namespace warpsweep::test {

// A fifth of its 1.2 billion cases are wrong.
inline std::string landscape_search(const std::string& budget, const std::string& more_axes = "n: 1") {
  return "benchmark: landscape\nbaseline: plain\nsweep: {x: {from: 1, to: 100}, y: {from: 1, to: 120}, z: {from: 1, "
         "to: 100},\n"
         "  idle: {from: 0, to: 999}, " +
         more_axes + "}\nsearch: {minimize: cost, " + budget + "}\n";
}

}  // namespace warpsweep::test
