#include "device/emulator/source/module.hpp"

#include <dlfcn.h>
#include <elfutils/libdwfl.h>
#include <link.h>
#include <warpsweep/emulator_abi.h>

#include <algorithm>
#include <filesystem>

#include "model/record.hpp"

namespace warpsweep::emulator {
namespace {

// Everything is in the plugin's own file. The standard search could go to a debuginfod server.
int no_separate_debug_file(Dwfl_Module* /*module*/, void** /*data*/, const char* /*name*/, Dwarf_Addr /*base*/,
                           const char* /*file*/, const char* /*link*/, GElf_Word /*checksum*/, char** /*found*/) {
  return -1;
}
const Dwfl_Callbacks callbacks{nullptr, no_separate_debug_file, nullptr, nullptr};

}  // namespace

Module::Module(const void* function) : session_(dwfl_begin(&callbacks), dwfl_end) {
  Dl_info symbol{};
  dladdr1(function, &symbol, &handle_, RTLD_DL_LINKMAP);
  const auto* loaded = static_cast<const link_map*>(handle_);
  file_ = dwfl_report_elf(session_.get(), loaded->l_name, loaded->l_name, -1, loaded->l_addr, true);
  dwfl_report_end(session_.get(), nullptr, nullptr);
  if (file_ == nullptr)
    throw CaseEnded(Status::failed, std::string("cannot read the plugin's file: ") + dwfl_errmsg(-1));
  Dwarf_Addr start = 0;
  Dwarf_Addr end = 0;
  dwfl_module_info(file_, nullptr, &start, &end, nullptr, nullptr, nullptr, nullptr);
  start_ = start;
  bytes_ = end - start;
  read_variables();
}

void Module::read_variables() {
  for (int i = 0; i < dwfl_module_getsymtab(file_); ++i) {
    GElf_Sym symbol{};
    GElf_Addr address = 0;
    const char* found = dwfl_module_getsym_info(file_, i, &symbol, &address, nullptr, nullptr, nullptr);
    if (found == nullptr || symbol.st_shndx == SHN_UNDEF) continue;
    if (GELF_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_size > 0) {
      // NOLINTNEXTLINE(performance-no-int-to-ptr): the file's table gives addresses as numbers.
      static_variables_[address] = {found, {reinterpret_cast<std::byte*>(address), symbol.st_size}};
    }
    if (GELF_ST_TYPE(symbol.st_info) != STT_TLS) continue;
    const std::string_view name = found;
    if (name == "threadIdx" || name == "blockIdx" || name == "blockDim" || name == "gridDim") {
      has_symbols_ = true;
    } else if (name.starts_with("_ZGV")) {
      guard_offsets_.push_back(symbol.st_value);
    } else if (symbol.st_size > 0 && symbol.st_value % WS_SHARED_SLOT_BYTES == 0) {
      shared_variables_.push_back({symbol.st_value, symbol.st_size, name == WS_DYNAMIC_SHARED_SYMBOL});
    }
  }
  std::ranges::sort(shared_variables_, {}, &SharedVariable::offset);
}

const DeviceVariable* Module::variable_at(uintptr_t address) const {
  const auto after = static_variables_.upper_bound(address);
  if (after == static_variables_.begin()) return nullptr;
  const auto& [start, variable] = *std::prev(after);
  return address - start < variable.region.size ? &variable : nullptr;
}

SourceLine Module::line_of(CodeOffset pc) const {
  SourceLine place{"?"};
  if (Dwfl_Line* line = dwfl_module_getsrc(file_, start_ + pc - 1)) {
    const char* file = dwfl_lineinfo(line, nullptr, &place.line, &place.column, nullptr, nullptr);
    const char* folder = dwfl_line_comp_dir(line);
    if (file != nullptr)
      place.file = (std::filesystem::path(folder != nullptr ? folder : "") / file).lexically_normal();
  }
  return place;
}

std::byte* Module::thread_storage() const {
  void* storage = nullptr;
  dlinfo(handle_, RTLD_DI_TLS_DATA, &storage);
  return static_cast<std::byte*>(storage);
}

}  // namespace warpsweep::emulator
