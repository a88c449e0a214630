// A source of several files, as translation units.
#pragma once

#include <memory>

#include "model/source.hpp"

namespace warpsweep {

// Each is a Source with only its own files, so that its build outlasts an edit to another unit.
struct Units {
  std::shared_ptr<const Source> own;                    // The listed files that the spec's code is compiled after.
  std::vector<std::shared_ptr<const Source>> others{};  // Each other listed file that is no header.
};

enum class Need { declarations, definitions };

// The `own` unit has the listed headers, and the fewest other files that give the spec's code its `names`. With -rdc,
// it has every file with device code too, so that its PTX is whole.
Units units_for(const std::shared_ptr<const Source>& source, const std::vector<std::string>& names, Need need);

// A spec's source as what is compiled apart: first the benchmark's files, and then each of `variant_files`. Each part
// has only its own headers, and no Python.
std::vector<Source> compiled_parts_of(const Source& whole);

// Whether the unit needs the compiler's pass for the GPU.
bool has_device_code(const Source& unit);
// Whether the flags ask for relocatable device code.
bool is_relocatable(const Source& source);

}  // namespace warpsweep
