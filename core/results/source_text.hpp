// The text of a source file that a record names.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "model/record.hpp"
#include "model/source.hpp"

namespace warpsweep {

// Returns the run's own copy of the sources of a record's plugin, with their text. Empty if the run kept none.
using KeptSources = std::function<std::optional<Source>(const Record&)>;

struct SourceText {
  std::vector<std::string> lines;  // Empty if the file cannot be read.
  bool is_kept = false;            // True for the run's own copy. Any other may have changed since the run.
};

// Reads `path` from the run's kept sources, or else from this machine. If this machine lacks a shipped plugin's source
// or a header of the sdk at that path, the copy that was installed with the program is read. A record may come from
// anyone and a page may go to anyone, so a file on this machine is read only if it has a C++ or CUDA extension.
SourceText source_text(const KeptSources& kept_sources, const Record& record, const std::string& path);

}  // namespace warpsweep
