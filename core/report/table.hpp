// A run as ranked tables, one for each race.
#pragma once

#include <ostream>
#include <vector>

#include "model/manifest.hpp"
#include "model/record.hpp"

namespace warpsweep {

// A summary keeps a large run to the leaders of its first races.
enum class Detail { summary, all };

void write_table(std::ostream& out, const Manifest& manifest, const std::vector<Record>& records, Detail detail);

}  // namespace warpsweep
