#include "gpu/profiler/line_table.hpp"

#include <elfutils/libdw.h>
#include <gelf.h>

#include <algorithm>
#include <cstring>
#include <memory>
#include <set>
#include <vector>

#include "ptx/module.hpp"

namespace warpsweep {
namespace {

struct Section {
  GElf_Shdr header{};
  Elf_Data* data = nullptr;
  size_t index = 0;
};

std::unique_ptr<Elf, int (*)(Elf*)> open_elf(std::string& bytes) {
  elf_version(EV_CURRENT);
  return {elf_memory(bytes.data(), bytes.size()), elf_end};
}

Section section_named(Elf* elf, std::string_view wanted) {
  size_t names = 0;
  elf_getshdrstrndx(elf, &names);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf, section)) != nullptr;) {
    GElf_Shdr header{};
    gelf_getshdr(section, &header);
    const char* name = elf_strptr(elf, names, header.sh_name);
    if (name != nullptr && name == wanted) return {header, elf_getdata(section, nullptr), elf_ndxscn(section)};
  }
  return {};
}

// The offset in .debug_line at which each function's rows begin: three bytes before the function's relocated address.
std::map<uint64_t, std::string> starts_of_functions(Elf* elf) {
  const Section symbols = section_named(elf, ".symtab");
  std::map<uint64_t, std::string> starts;
  const auto add = [&](const auto& relocation) {
    GElf_Sym symbol{};
    gelf_getsym(symbols.data, static_cast<int>(GELF_R_SYM(relocation.r_info)), &symbol);
    const char* name = elf_strptr(elf, symbols.header.sh_link, symbol.st_name);
    if (name != nullptr && GELF_ST_TYPE(symbol.st_info) == STT_FUNC) starts[relocation.r_offset - 3] = name;
  };
  Elf_Data* plain = section_named(elf, ".rel.debug_line").data;
  GElf_Rel rel{};
  for (int i = 0; gelf_getrel(plain, i, &rel) != nullptr; ++i) add(rel);
  Elf_Data* with_addends = section_named(elf, ".rela.debug_line").data;
  GElf_Rela rela{};
  for (int i = 0; gelf_getrela(with_addends, i, &rela) != nullptr; ++i) add(rela);
  return starts;
}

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
void add_routines_of_nvcc(std::map<uint64_t, SourceLine>& lines, Elf* elf, const std::string& function) {
  const Section symbols = section_named(elf, ".symtab");
  const Section code = section_named(elf, ".text." + function);
  GElf_Sym symbol{};
  for (int i = 0; gelf_getsym(symbols.data, i, &symbol) != nullptr; ++i) {
    const char* text = elf_strptr(elf, symbols.header.sh_link, symbol.st_name);
    const std::string_view name = text == nullptr ? "" : text;
    const size_t routine = name.rfind("$__cuda_");
    if (symbol.st_shndx == code.index && routine != std::string_view::npos)
      lines[symbol.st_value] = {std::string(name.substr(routine + 1)), 0};
  }
}

}  // namespace

std::string code_in(const std::string& cubin, const std::string& function) {
  std::string bytes = cubin;
  const auto elf = open_elf(bytes);
  const Elf_Data* code = section_named(elf.get(), ".text." + function).data;
  return code == nullptr || code->d_buf == nullptr ? ""
                                                   : std::string(static_cast<const char*>(code->d_buf), code->d_size);
}

LineTable::LineTable(const std::string& cubin, const std::string& function) {
  std::string bytes = cubin;
  const auto elf = open_elf(bytes);
  Elf_Data* tables = section_named(elf.get(), ".debug_line").data;
  const std::map<uint64_t, std::string> starts = starts_of_functions(elf.get());
  const auto start = std::ranges::find_if(starts, [&](const auto& one) { return one.second == function; });
  if (tables == nullptr || tables->d_buf == nullptr || start == starts.end()) return;
  const auto next = std::next(start);
  std::string table = table_of_rows({static_cast<const char*>(tables->d_buf), tables->d_size}, start->first,
                                    next == starts.end() ? UINT64_MAX : next->first);
  tables->d_buf = table.data();
  tables->d_size = table.size();

  const std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf(dwarf_begin_elf(elf.get(), DWARF_C_READ, nullptr), dwarf_end);
  Dwarf_Off end = 0;
  Dwarf_CU* unit = nullptr;
  Dwarf_Lines* rows = nullptr;
  size_t count = 0;
  if (dwarf_next_lines(dwarf.get(), 0, &end, &unit, nullptr, nullptr, &rows, &count) == 0)
    lines_ = lines_in(dwarf.get(), rows, count);
  add_routines_of_nvcc(lines_, elf.get(), function);
}

std::optional<SourceLine> LineTable::line_at(uint64_t offset) const {
  const auto after = lines_.upper_bound(offset);
  return after == lines_.begin() ? std::nullopt : std::optional(std::prev(after)->second);
}

}  // namespace warpsweep
