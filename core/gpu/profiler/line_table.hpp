// Which source line each machine instruction of a function came from.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

namespace warpsweep {

struct SourceLine {
  std::string file;
  int line = 0;
  auto operator<=>(const SourceLine&) const = default;
};

// A function's machine code. Empty if the cubin has no such function.
std::string code_in(const std::string& cubin, const std::string& function);

// One function's lines, read from the DWARF line table in its cubin. CUPTI gives only an instruction's offset.
class LineTable {
 public:
  LineTable(const std::string& cubin, const std::string& function);

  // The line of the instruction `offset` bytes into the function. Code inlined from the toolkit's or the sdk's headers,
  // or from a short helper, gets its caller's line. Code in one of nvcc's own routines gets the
  // routine's name as its file, and line 0. Empty if the function was built without -lineinfo.
  [[nodiscard]] std::optional<SourceLine> line_at(uint64_t offset) const;

 private:
  std::map<uint64_t, SourceLine> lines_;  // Keyed by the offset at which each line's instructions begin.
};

}  // namespace warpsweep
