// What a cubin, or another ELF file, says about its symbols, its sections and its source.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

struct Dwarf;
struct Elf;

namespace warpsweep {

struct KernelSymbol {
  std::string name;  // Mangled, unless it is extern "C".
  std::vector<uint32_t> parameter_bytes;
};

struct VariableSymbol {
  std::string name;
  uint64_t bytes = 0;
  bool is_constant = false;            // __constant__, and not __device__.
  bool starts_with_addresses = false;  // The loader puts addresses in it, as in a table of virtual functions.
};

class ObjectFile {
 public:
  // Throws a UserError if the bytes are no ELF file.
  explicit ObjectFile(std::string bytes);

  [[nodiscard]] bool is_cubin() const;
  [[nodiscard]] std::vector<KernelSymbol> kernels() const;
  [[nodiscard]] std::vector<VariableSymbol> variables() const;
  // The section's bytes, which live as long as this object. Empty if there is no such section.
  [[nodiscard]] std::string_view section_named(const std::string& name) const;
  // The functions that it calls and does not hold.
  [[nodiscard]] std::vector<std::string> undefined_functions() const;
  // The first contents of a variable, up to 8 bytes of them. Empty if there is no such variable.
  [[nodiscard]] std::optional<uint64_t> first_bits_of(const std::string& variable) const;
  // The symbol whose address the variable starts with. Empty if there is none.
  [[nodiscard]] std::string pointed_to_by(const std::string& variable) const;
  // The symbols that lie in the section, each with its offset there.
  [[nodiscard]] std::vector<std::pair<uint64_t, std::string>> symbols_in(const std::string& section) const;
  // By each offset in the section where the loader puts a function's address, that function's name.
  [[nodiscard]] std::map<uint64_t, std::string> functions_addressed_in(const std::string& section) const;

  // Overwrites the start of a section in this object's copy of the file, with as much of `contents` as fits.
  // Call this before `debug_info`.
  void overwrite_section(const std::string& name, std::string_view contents);
  // libdw's handle, which lives as long as this object. Null if the file has no debugging information.
  Dwarf* debug_info();

 private:
  struct Section;
  struct Symbol;
  [[nodiscard]] std::vector<Section> sections() const;
  [[nodiscard]] std::vector<Symbol> symbols() const;
  // By a section's name and a place in that section, the number of the symbol whose address the loader puts there.
  [[nodiscard]] std::map<std::pair<std::string, uint64_t>, size_t> relocations() const;

  std::string bytes_;
  std::unique_ptr<Elf, int (*)(Elf*)> elf_;
  std::unique_ptr<Dwarf, int (*)(Dwarf*)> dwarf_;
};

}  // namespace warpsweep
