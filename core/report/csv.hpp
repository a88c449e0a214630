// Records as a spreadsheet reads them.
#pragma once

#include <ostream>
#include <string>
#include <vector>

#include "model/record.hpp"

namespace warpsweep {

struct RunRecords {
  std::string run;
  std::vector<Record> records;
};

// A row for each record, and a column for each parameter, knob and metric that any of them has.
void write_csv(std::ostream& out, const std::vector<RunRecords>& runs);

}  // namespace warpsweep
