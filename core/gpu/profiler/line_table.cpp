#include "gpu/profiler/line_table.hpp"

#include <elfutils/libdw.h>

#include <algorithm>
#include <cstring>
#include <set>
#include <vector>

#include "binary/object_file.hpp"
#include "ptx/module.hpp"

namespace warpsweep {
namespace {

// An inlined row names its caller by a number that counts from its function's first row, but libdw counts from the
// table's first row. So libdw is given a table with only the rows from `first` up to `end`.
std::string table_of_rows(std::string_view tables, uint64_t first, uint64_t end) {
  struct [[gnu::packed]] Start {
    uint32_t length;  // Each length counts the bytes that follow it.
    uint16_t version;
    uint32_t header_length;
  } start{};
  for (uint64_t at = 0; at + sizeof start <= tables.size(); at += sizeof start.length + start.length) {
    std::memcpy(&start, tables.data() + at, sizeof start);
    const uint64_t table_end = std::min(at + sizeof start.length + start.length, tables.size());
    if (first >= table_end) continue;
    std::string table(tables.substr(at, sizeof start + start.header_length));
    table += tables.substr(first, std::min(end, table_end) - first);
    start.length = static_cast<uint32_t>(table.size() - sizeof start.length);
    std::memcpy(table.data(), &start, sizeof start);
    return table;
  }
  return "";
}

// The names of the inlined functions whose calls say more than their own lines: those of one line, and short ones that
// several lines call. A lambda's lines already stand in its caller.
std::set<std::string_view> helpers_in(Dwarf* dwarf, Dwarf_Lines* rows, size_t count) {
  constexpr size_t most_helper_lines = 3;
  struct Inlined {
    std::set<int> lines, callers;
  };
  const auto number_of = [](Dwarf_Line* row) {
    int line = 0;
    dwarf_lineno(row, &line);
    return line;
  };
  std::map<std::string_view, Inlined> functions;
  for (size_t i = 0; i < count; ++i) {
    Dwarf_Line* row = dwarf_onesrcline(rows, i);
    const char* name = dwarf_linefunctionname(dwarf, row);
    if (name == nullptr) continue;
    functions[name].lines.insert(number_of(row));
    functions[name].callers.insert(number_of(dwarf_linecontext(rows, row)));
  }
  std::set<std::string_view> helpers;
  for (const auto& [name, inlined] : functions) {
    if (inlined.lines.size() <= (inlined.callers.size() > 1 ? most_helper_lines : 1) && !name.starts_with("_ZZ"))
      helpers.insert(name);
  }
  return helpers;
}

// Of several rows at one address, the last is the most deeply inlined.
std::map<uint64_t, SourceLine> lines_in(Dwarf* dwarf, Dwarf_Lines* rows, size_t count) {
  const std::set<std::string_view> helpers = helpers_in(dwarf, rows, count);
  const auto is_in_helper = [&](Dwarf_Line* row) {
    const char* name = dwarf_linefunctionname(dwarf, row);
    return name != nullptr && helpers.contains(name);
  };
  const auto file_of = [](Dwarf_Line* row) {
    const char* file = dwarf_linesrc(row, nullptr, nullptr);
    return file == nullptr ? "" : file;
  };
  std::map<const char*, bool> is_library;
  const auto is_in_library = [&](Dwarf_Line* row) {
    const auto [found, is_new] = is_library.try_emplace(file_of(row));
    if (is_new) found->second = ptx::is_library_path(found->first);
    return found->second;
  };
  std::map<uint64_t, SourceLine> lines;
  for (size_t i = 0; i < count; ++i) {
    Dwarf_Line* row = dwarf_onesrcline(rows, i);
    Dwarf_Addr address = 0;
    dwarf_lineaddr(row, &address);
    Dwarf_Line* shown = row;
    for (size_t depth = 0; shown != nullptr && (is_in_library(shown) || is_in_helper(shown)) && depth < count; ++depth)
      shown = dwarf_linecontext(rows, shown);
    if (shown == nullptr) shown = row;  // The kernel itself comes from a library.
    lines[address].file = file_of(shown);
    dwarf_lineno(shown, &lines[address].line);
  }
  return lines;
}

// nvcc's own routines, such as a division's slow path, follow the function's code in its section, and have no rows.
void add_routines_of_nvcc(std::map<uint64_t, SourceLine>& lines, const ObjectFile& cubin, const std::string& function) {
  for (const auto& [offset, name] : cubin.symbols_in(".text." + function)) {
    if (const size_t routine = name.rfind("$__cuda_"); routine != std::string::npos)
      lines[offset] = {name.substr(routine + 1), 0};
  }
}

}  // namespace

std::string code_in(const std::string& cubin, const std::string& function) {
  return cubin.empty() ? "" : std::string(ObjectFile(cubin).section_named(".text." + function));
}

LineTable::LineTable(const std::string& cubin, const std::string& function) {
  constexpr uint64_t bytes_before_address = 3;  // A function's rows begin with an opcode that sets its address.
  if (cubin.empty()) return;
  ObjectFile file(cubin);
  const std::map<uint64_t, std::string> addresses = file.functions_addressed_in(".debug_line");
  const auto own = std::ranges::find_if(addresses, [&](const auto& one) { return one.second == function; });
  if (own == addresses.end()) return;
  const auto next = std::next(own);
  const std::string table = table_of_rows(file.section_named(".debug_line"), own->first - bytes_before_address,
                                          next == addresses.end() ? UINT64_MAX : next->first - bytes_before_address);
  file.overwrite_section(".debug_line", table);

  Dwarf_Off end = 0;
  Dwarf_CU* unit = nullptr;
  Dwarf_Lines* rows = nullptr;
  size_t count = 0;
  if (dwarf_next_lines(file.debug_info(), 0, &end, &unit, nullptr, nullptr, &rows, &count) == 0)
    lines_ = lines_in(file.debug_info(), rows, count);
  add_routines_of_nvcc(lines_, file, function);
}

std::optional<SourceLine> LineTable::line_at(uint64_t offset) const {
  const auto after = lines_.upper_bound(offset);
  return after == lines_.begin() ? std::nullopt : std::optional(std::prev(after)->second);
}

}  // namespace warpsweep
