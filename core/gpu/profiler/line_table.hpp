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

class LineTable {
 public:
  LineTable(const std::string& cubin, const std::string& function);

  // Of the instruction so many bytes into the function. Code inlined from the toolkit's or the sdk's headers has the
  // line that called it. One of nvcc's own routines has its name, and line 0.
  // Empty if the function was built without -lineinfo.
  [[nodiscard]] std::optional<SourceLine> line_at(uint64_t offset) const;

 private:
  std::map<uint64_t, SourceLine> lines_;  // By the offset at which each begins.
};

}  // namespace warpsweep
