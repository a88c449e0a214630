#include "registry/library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <sys/statvfs.h>

#include <boost/dll/shared_library.hpp>

#include "model/text.hpp"
#include "registry/abi_support.hpp"
#include "registry/describe.hpp"
#include "registry/elf.hpp"

namespace warpsweep {
namespace {

constexpr const char* entry_point = "warpsweep_plugin_v1";
constexpr std::string_view checked_abi_feature = "abi_1.1";
constexpr std::string_view ptx_feature = "ptx_engine";

boost::dll::shared_library& load_for_good(const std::filesystem::path& file) {
  static auto& loaded = *new std::deque<boost::dll::shared_library>;
  boost::dll::shared_library& library = loaded.emplace_back();
  const std::filesystem::path whole_path = absolute(file);
  std::error_code error;
  try {
    library.load(whole_path, error, boost::dll::load_mode::rtld_now | boost::dll::load_mode::rtld_local);
  } catch (...) {
    std::terminate();  // A static constructor has thrown through the loader, which cannot be used again.
  }
  if (struct statvfs mount{}; error && statvfs(whole_path.c_str(), &mount) == 0 && (mount.f_flag & ST_NOEXEC) != 0)
    throw std::runtime_error(
        "its file system is mounted `noexec`, so no code can be loaded from it; use a folder on another");
  if (error) throw std::runtime_error(text_of(dlerror()));
  return library;
}

void require_features(const std::vector<std::string>& features, DeviceKind kind) {
  for (const std::string& feature : features) {
    if (feature == checked_abi_feature || feature == ptx_feature) continue;
    if (feature == device_kind_names.at(static_cast<size_t>(kind))) continue;
    if (contains(device_kind_names, feature))
      throw std::runtime_error("a build for the emulator, and no other, must be named NAME.emu.so");
    throw std::runtime_error(fmt::format(
        "it requires `{}`, which this warpsweep lacks; upgrade warpsweep, or rebuild the plugin with its sdk",
        feature));
  }
  // Without this feature, a plugin hides its __device__ variables and its elements' layout from the checks.
  if (!contains(features, checked_abi_feature)) {
    throw std::runtime_error(
        "it lacks the feature `abi_1.1`, as a plugin built with release 0.1 does, so its results cannot be fully "
        "checked; rebuild it with this sdk");
  }
  if (kind == DeviceKind::emulator && !contains(features, ptx_feature))
    throw std::runtime_error("it holds no PTX, which is all that the emulator runs; rebuild it with nvcc and this sdk");
}

ws_plugin read_plugin(const std::filesystem::path& file, DeviceKind kind) {
  require_whole_library(file);
  const boost::dll::shared_library& library = load_for_good(file);
  if (!library.has(entry_point)) {
    for (int version = 2; version < 10; ++version) {
      if (library.has(fmt::format("warpsweep_plugin_v{}", version))) {
        throw std::runtime_error(
            fmt::format("it has version {} of the plugin ABI, and this warpsweep has version 1; upgrade warpsweep, or "
                        "rebuild the plugin with its sdk",
                        version));
      }
    }
    throw std::runtime_error(
        fmt::format("it does not export {}; a plugin ends with WARPSWEEP_PLUGIN(...)", entry_point));
  }
  ws_reason reason{sizeof(ws_reason), {}};
  const ws_plugin* table = library.get<decltype(warpsweep_plugin_v1)>(entry_point)(&reason);
  if (table == nullptr) throw std::runtime_error("it could not describe itself: " + text_of(reason));
  const ws_plugin plugin = read_sized(table);
  require_features({plugin.features, plugin.features + plugin.feature_count}, kind);
  return plugin;
}

const Value& setting_of(const Settings& settings, const std::string& name) {
  const Setting* setting = find_named(settings, name);
  if (setting == nullptr) throw UserError(fmt::format("the plan gives no value for the plugin's `{}`", name));
  return setting->value;
}

}  // namespace

UserError unusable_plugin(const std::filesystem::path& file, const std::string& cause) {
  return {"cannot use the plugin " + file.string(), cause};
}

BoundCase::BoundCase(const ws_benchmark& table, const Benchmark& benchmark, const Case& which)
    : table_(&table), benchmark_(&benchmark), which_(which) {
  const Variant* variant = find_named(benchmark.variants, which.variant);
  if (variant == nullptr) throw UserError(fmt::format("the plugin has no variant `{}`", which.variant));
  params_ = bind(benchmark.params, which_.problem->params);
  knobs_ = bind(variant->knobs, which_.knobs);
  abi_ = {sizeof(ws_case), static_cast<uint32_t>(variant - benchmark.variants.data()), params_.data(), knobs_.data()};
}

std::vector<const ws_value*> BoundCase::bind(const std::vector<Parameter>& parameters, const Settings& settings) {
  std::vector<const ws_value*> bound;
  for (const Parameter& parameter : parameters) {
    if (parameter.name == "dtype" && !text_of(table_->dtype).empty()) continue;  // It chose the table.
    const Value& value = setting_of(settings, parameter.name);
    ws_value& abi = values_.emplace_back(ws_value{sizeof(ws_value), WS_WORD, 0, 0, nullptr});
    if (const auto* integer = std::get_if<int64_t>(&value)) {
      abi = {sizeof(ws_value), WS_INTEGER, *integer, 0, nullptr};
    } else if (const auto* real = std::get_if<double>(&value)) {
      abi = {sizeof(ws_value), WS_REAL, 0, *real, nullptr};
    } else {
      abi.word = std::get<std::string>(value).c_str();
    }
    bound.push_back(&abi);
  }
  return bound;
}

// A file in memory leaves nothing behind when the process is killed. It stays open, so its name is never used again.
Library Library::from_bytes(const std::string& bytes, DeviceKind kind) { return {file_in_memory(bytes), kind}; }

Library::Library(const std::filesystem::path& file, DeviceKind kind) {
  try {
    const ws_plugin plugin = read_plugin(file, kind);
    built_for_ = text_of(plugin.built_for);
    for (uint32_t i = 0; i < plugin.benchmark_count; ++i) tables_.push_back(read_sized(plugin.benchmarks[i]));
    benchmarks_ = describe_benchmarks(tables_);
  } catch (const std::runtime_error& error) {
    throw unusable_plugin(file, error.what());
  }
}

BoundCase Library::bind(const Case& which) const {
  const Setting* dtype = find_named(which.problem->params, "dtype");
  for (const ws_benchmark& table : tables_) {
    if (table.name == which.problem->benchmark &&
        text_of(table.dtype) == (dtype != nullptr ? to_text(dtype->value) : "")) {
      return {table, *find_named(benchmarks_, table.name), which};
    }
  }
  throw UserError(fmt::format("the plugin does not offer {}", problem_label(*which.problem)));
}

}  // namespace warpsweep
