// Numbers, ids and outcomes in words, for messages and reports of every format.
#pragma once

#include "model/search.hpp"

namespace warpsweep {

// Four figures and a unit: "291.8 µs".
std::string time_text(double seconds);
// A metric's value, with a unit if the metric is a time or a bandwidth.
std::string metric_text(const std::string& name, double value);
// "291.8 µs", or "bank_conflicts 12".
std::string objective_text(const Objective& objective, double value);
// "54720", or "1.68e+12".
std::string count_text(double count);
// The number of legal cases: "54720", or "about 120000" for an estimate.
std::string legal_text(const SpaceSize& size);
// The start of a case's id, which is enough to name the case to `replay`.
std::string short_id(const Case& which);
// Turns control characters into spaces, so that a plugin's or a spec's text stays on one line and cannot drive a
// terminal.
std::string printable(std::string_view text);
// "wrong    3fa9c2e1  tiled block=32x8: output `out` has..."
std::string outcome_line(const Record& record, const std::string& label);

}  // namespace warpsweep
