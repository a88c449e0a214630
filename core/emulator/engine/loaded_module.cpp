#include "emulator/engine/loaded_module.hpp"

#include <algorithm>
#include <boost/core/demangle.hpp>

#include "emulator/engine/addresses.hpp"
#include "emulator/engine/kernel_builder.hpp"
#include "model/text.hpp"

namespace warpsweep::emulator {
namespace {

// The gap between variables, so that an overrun is not taken for an access to the next variable. It also aligns them.
constexpr uint64_t variable_gap = 4096;

bool has_storage(const Variable& variable) {
  return (variable.space == Space::global || variable.space == Space::constant) && !variable.is_extern;
}

uint64_t room_for(const Variable& variable) { return (variable.bytes / variable_gap + 2) * variable_gap; }

}  // namespace

LoadedModule::LoadedModule(std::string text, std::string name, GlobalMemory& memory)
    : text_(std::move(text)),
      name_(std::move(name)),
      module_(text_),
      function_names_(module_.function_names()),
      memory_(&memory) {
  place_variables();
}

LoadedModule::~LoadedModule() {
  for (const auto& [name, region] : variables_) memory_->remove_within({region.data, 1});
  for (auto& [name, kernel] : kernels_) memory_->remove_within({kernel.arguments.data(), 1});
}

void LoadedModule::place_variables() {
  uint64_t bytes = 1;
  for (const Variable& variable : module_.variables()) bytes += has_storage(variable) ? room_for(variable) : 0;
  storage_ = allocate_on_host(bytes);
  std::byte* next = storage_.get();
  for (const Variable& variable : module_.variables()) {
    if (!has_storage(variable)) continue;
    // Marked as pinned, because the host may touch a variable too.
    const Region region = variables_[variable.name] = {next, variable.bytes, MemoryKind::pinned};
    next += room_for(variable);
    std::memcpy(region.data, variable.contents.data(), variable.contents.size());
    const std::string name =
        variable.name.starts_with("_Z") ? boost::core::demangle(variable.name.c_str()) : variable.name;
    memory_->add(region, "the bytes of `" + name + "`", 1,
                 variable.space == Space::constant ? BufferUse::constant : BufferUse::writable);
  }
  for (const Variable& variable : module_.variables()) {
    if (!has_storage(variable)) continue;
    const Region& region = variables_.at(variable.name);
    for (const auto& [at, symbol, offset] : variable.pointers) {
      const uint64_t address = address_of(symbol).value_or(0) + static_cast<uint64_t>(offset);
      if (at + sizeof address <= region.size) std::memcpy(region.data + at, &address, sizeof address);
    }
  }
}

Kernel& LoadedModule::kernel(const std::string& name) {
  if (const auto known = kernels_.find(name); known != kernels_.end()) return known->second;
  if (!contains(module_.kernel_names(), name)) throw Unsupported("the kernel `" + name + "`, which is not in its PTX");
  Kernel& kernel = kernels_[name] = build_kernel(*this, name);
  memory_->add({kernel.arguments.data(), kernel.arguments.size(), MemoryKind::pinned}, "the bytes of the arguments", 1,
               BufferUse::constant);
  return kernel;
}

std::optional<Region> LoadedModule::variable(const std::string& name) const {
  const auto found = variables_.find(name);
  return found == variables_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<uint64_t> LoadedModule::address_of(const std::string& name) const {
  if (const std::optional<Region> region = variable(name)) return reinterpret_cast<uintptr_t>(region->data);
  if (!std::ranges::binary_search(function_names_, name)) return {};
  return function_window +
         static_cast<uint64_t>(std::ranges::lower_bound(function_names_, name) - function_names_.begin());
}

SourceLine LoadedModule::line_of(const Statement& statement) const {
  std::string file = module_.file_name(statement.place.file);
  if (file.empty()) return {name_, statement.line};
  return {std::move(file), statement.place.line, statement.place.column};
}

}  // namespace warpsweep::emulator
