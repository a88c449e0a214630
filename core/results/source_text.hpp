// The text of a source file that a record names.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/record.hpp"
#include "model/source.hpp"

namespace warpsweep {

// The sources that a run kept of a record's plugin, with their text. Empty if it has none.
using KeptSources = std::function<std::optional<Source>(const Record&)>;

struct SourceText {
  std::vector<std::string> lines;  // None, if the file cannot be read.
  bool is_kept = false;            // It is the run's own copy. Otherwise the file may have changed since the run.
};

// From the sources that the run kept, or else from this machine. A record may come from anyone and a page may go to
// anyone, so from the machine it reads only files that are named as C++ or CUDA.
SourceText source_text(const KeptSources& kept_sources, const Record& record, const std::string& path);

}  // namespace warpsweep
