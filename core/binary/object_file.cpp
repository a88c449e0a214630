#include "binary/object_file.hpp"

#include <elfutils/libdw.h>
#include <gelf.h>

#include <algorithm>
#include <cstring>

#include "model/error.hpp"

namespace warpsweep {

struct ObjectFile::Section {
  std::string name;
  GElf_Shdr header{};
  Elf_Data* data = nullptr;
};

struct ObjectFile::Symbol {
  std::string name, section;
  GElf_Sym entry{};

  [[nodiscard]] unsigned type() const { return GELF_ST_TYPE(entry.st_info); }
};

namespace {

constexpr unsigned kernel_mark = 0x10;  // In a symbol's `st_other`.

Elf* open_elf(std::string& bytes) {
  elf_version(EV_CURRENT);
  return elf_memory(bytes.data(), bytes.size());
}

std::string name_or_none(const char* name) { return name == nullptr ? "" : name; }

// A kernel's .nv.info section is a list of attributes, of which one kind gives a parameter's place and size.
std::vector<uint32_t> parameter_bytes_in(const Elf_Data* info) {
  constexpr uint8_t has_payload = 4;
  constexpr uint8_t about_parameter = 0x17, about_one_of_large_parameters = 0x45;
  struct Attribute {
    uint8_t format, kind;
    uint16_t payload_bytes;
  } attribute{};
  struct Payload {
    uint32_t unused;
    uint16_t ordinal, offset;
    uint32_t bits;  // The size is the top 14; or the low 16, where the parameters take over 4 KiB.
  } payload{};
  std::vector<uint32_t> sizes;
  if (info == nullptr || info->d_buf == nullptr) return sizes;
  for (std::string_view rest(static_cast<const char*>(info->d_buf), info->d_size); rest.size() >= sizeof attribute;) {
    std::memcpy(&attribute, rest.data(), sizeof attribute);
    rest.remove_prefix(sizeof attribute);
    if (attribute.format != has_payload) continue;
    const bool are_large = attribute.kind == about_one_of_large_parameters;
    if ((attribute.kind == about_parameter || are_large) && rest.size() >= sizeof payload) {
      std::memcpy(&payload, rest.data(), sizeof payload);
      sizes.resize(std::max<size_t>(sizes.size(), payload.ordinal + 1U));
      sizes[payload.ordinal] = are_large ? payload.bits & 0xffff : payload.bits >> 18;
    }
    rest.remove_prefix(std::min<size_t>(attribute.payload_bytes, rest.size()));
  }
  return sizes;
}

}  // namespace

ObjectFile::ObjectFile(std::string bytes)
    : bytes_(std::move(bytes)), elf_(open_elf(bytes_), elf_end), dwarf_(nullptr, dwarf_end) {
  if (!elf_ || elf_kind(elf_.get()) != ELF_K_ELF) throw UserError("it is no cubin; make one with nvcc -cubin");
}

bool ObjectFile::is_cubin() const {
  GElf_Ehdr header{};
  return gelf_getehdr(elf_.get(), &header) != nullptr && header.e_machine == EM_CUDA;
}

// Each is at its own number.
std::vector<ObjectFile::Section> ObjectFile::sections() const {
  size_t names = 0;
  elf_getshdrstrndx(elf_.get(), &names);
  std::vector<Section> all(1);
  for (Elf_Scn* section = nullptr; (section = elf_nextscn(elf_.get(), section)) != nullptr;) {
    Section& added = all.emplace_back();
    gelf_getshdr(section, &added.header);
    added.name = name_or_none(elf_strptr(elf_.get(), names, added.header.sh_name));
    added.data = elf_getdata(section, nullptr);
  }
  return all;
}

std::string_view ObjectFile::section_named(const std::string& name) const {
  const std::vector<Section> all = sections();
  const auto found = std::ranges::find(all, name, &Section::name);
  if (found == all.end() || found->data == nullptr || found->data->d_buf == nullptr) return {};
  return {static_cast<const char*>(found->data->d_buf), found->data->d_size};
}

std::vector<ObjectFile::Symbol> ObjectFile::symbols() const {
  const std::vector<Section> all = sections();
  const auto table = std::ranges::find(all, ".symtab", &Section::name);
  std::vector<Symbol> found;
  GElf_Sym entry{};
  while (table != all.end() && gelf_getsym(table->data, static_cast<int>(found.size()), &entry) != nullptr) {
    found.push_back({name_or_none(elf_strptr(elf_.get(), table->header.sh_link, entry.st_name)),
                     entry.st_shndx < all.size() ? all[entry.st_shndx].name : "", entry});
  }
  return found;
}

std::vector<KernelSymbol> ObjectFile::kernels() const {
  const std::vector<Section> all = sections();
  std::vector<KernelSymbol> found;
  for (const Symbol& symbol : symbols()) {
    if (symbol.type() != STT_FUNC || (symbol.entry.st_other & kernel_mark) == 0 || symbol.section.empty()) continue;
    const auto info = std::ranges::find(all, ".nv.info." + symbol.name, &Section::name);
    found.push_back({symbol.name, parameter_bytes_in(info == all.end() ? nullptr : info->data)});
  }
  return found;
}

std::vector<VariableSymbol> ObjectFile::variables() const {
  std::vector<VariableSymbol> found;
  const auto relocated = relocations();
  for (const Symbol& symbol : symbols()) {
    const bool is_constant = symbol.section == ".nv.constant3";
    if (symbol.type() != STT_OBJECT || !(is_constant || symbol.section.starts_with(".nv.global"))) continue;
    const auto from = [&](uint64_t offset) {
      return relocated.lower_bound({symbol.section, symbol.entry.st_value + offset});
    };
    found.push_back({symbol.name, symbol.entry.st_size, is_constant, from(0) != from(symbol.entry.st_size)});
  }
  return found;
}

std::vector<std::string> ObjectFile::undefined_functions() const {
  std::vector<std::string> names;
  for (const Symbol& symbol : symbols()) {
    if (symbol.type() == STT_FUNC && symbol.entry.st_shndx == SHN_UNDEF) names.push_back(symbol.name);
  }
  return names;
}

std::optional<uint64_t> ObjectFile::first_bits_of(const std::string& variable) const {
  const std::vector<Symbol> all = symbols();
  const auto found = std::ranges::find(all, variable, &Symbol::name);
  if (found == all.end()) return {};
  uint64_t bits = 0;
  // A variable of zeros lies in a section with no bytes.
  if (const std::string_view bytes = section_named(found->section); found->entry.st_value < bytes.size())
    bytes.copy(reinterpret_cast<char*>(&bits), std::min<size_t>(sizeof bits, found->entry.st_size),
               found->entry.st_value);
  return bits;
}

std::string ObjectFile::pointed_to_by(const std::string& variable) const {
  const std::vector<Symbol> all = symbols();
  const auto pointer = std::ranges::find(all, variable, &Symbol::name);
  if (pointer == all.end()) return "";
  const auto relocated = relocations();
  const auto found = relocated.find({pointer->section, pointer->entry.st_value});
  return found != relocated.end() && found->second < all.size() ? all[found->second].name : "";
}

std::vector<std::pair<uint64_t, std::string>> ObjectFile::symbols_in(const std::string& section) const {
  std::vector<std::pair<uint64_t, std::string>> found;
  for (const Symbol& symbol : symbols()) {
    if (symbol.section == section) found.emplace_back(symbol.entry.st_value, symbol.name);
  }
  return found;
}

std::map<uint64_t, std::string> ObjectFile::functions_addressed_in(const std::string& section) const {
  const std::vector<Symbol> all = symbols();
  std::map<uint64_t, std::string> found;
  for (const auto& [place, number] : relocations()) {
    if (place.first == section && number < all.size() && all[number].type() == STT_FUNC)
      found[place.second] = all[number].name;
  }
  return found;
}

// This writes into `bytes_`, since newer versions of libdw read a section from there and not from its Elf_Data.
void ObjectFile::overwrite_section(const std::string& name, std::string_view contents) {
  const size_t room = section_named(name).size();
  if (room == 0) return;
  const std::vector<Section> all = sections();
  contents.copy(&bytes_.at(std::ranges::find(all, name, &Section::name)->header.sh_offset), room);
}

Dwarf* ObjectFile::debug_info() {
  if (!dwarf_) dwarf_.reset(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
  return dwarf_.get();
}

std::map<std::pair<std::string, uint64_t>, size_t> ObjectFile::relocations() const {
  std::map<std::pair<std::string, uint64_t>, size_t> all;
  for (const Section& section : sections()) {
    // The relocations of `.text` are in `.rel.text` or `.rela.text`.
    const size_t target = section.name.find('.', 1);
    if (!section.name.starts_with(".rel") || target == std::string::npos) continue;
    GElf_Rel plain{};
    GElf_Rela added{};
    for (int i = 0; gelf_getrel(section.data, i, &plain) != nullptr || gelf_getrela(section.data, i, &added) != nullptr;
         ++i) {
      if (section.header.sh_type == SHT_RELA) plain = {added.r_offset, added.r_info};
      all[{section.name.substr(target), plain.r_offset}] = GELF_R_SYM(plain.r_info);
    }
  }
  return all;
}

}  // namespace warpsweep
