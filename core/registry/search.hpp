// Finds plugins and learns what they offer, without loading one into this process.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/benchmark.hpp"

namespace warpsweep {

// Files, and folders of them.
using Place = std::vector<std::filesystem::path>;

// In order: --plugins, the spec's, WARPSWEEP_PLUGIN_PATH, and the folder beside the program.
std::vector<Place> plugin_places(const Place& from_command_line, const Place& from_spec);

// Throws a UserError with the cause, if it is no plugin.
// On a machine with no driver, `driver_stub` stands in for the libcuda that the plugin may be linked with.
Plugin describe_plugin(const std::filesystem::path& file, const std::filesystem::path& driver_stub = {});

// Each benchmark comes from the first place to offer it. A file that cannot be used is an error if a place names it,
// and in a folder only gets a notice. A plugin with no build for this kind of device is described from its other build.
std::vector<Plugin> find_plugins(const std::vector<Place>& places, DeviceKind kind);

// A source that has been edited since warpsweep_add_plugin built this file from it, if there is one.
std::optional<std::filesystem::path> newer_source_of(const std::filesystem::path& file);

}  // namespace warpsweep
