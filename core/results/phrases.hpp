// Numbers, ids and outcomes in words, for messages and reports of every format.
#pragma once

#include "model/search.hpp"

namespace warpsweep {

// Four figures and a unit: "291.8 µs".
std::string time_text(double seconds);
// With its unit, if it is a time or a bandwidth.
std::string metric_text(const std::string& name, double value);
// "291.8 µs", or "bank_conflicts 12".
std::string objective_text(const Objective& objective, double value);
// "54720", or "1.68e+12".
std::string count_text(double count);
// "54720", or "about 120000".
std::string legal_text(const SpaceSize& size);
// Enough of a case's id to name it to `replay`.
std::string short_id(const Case& which);
// A plugin's or a spec's text on one line, with nothing in it that a terminal would obey.
std::string printable(std::string_view text);
// "wrong    3fa9c2e1  tiled block=32x8: output `out` has..."
std::string outcome_line(const Record& record, const std::string& label);

}  // namespace warpsweep
