#include "registry/search.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "model/error.hpp"
#include "model/json.hpp"
#include "model/text.hpp"
#include "registry/library.hpp"
#include "system/child.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;

constexpr std::chrono::seconds longest_description{30};
constexpr char described = 'd';
constexpr char refused = 'r';

std::string without_suffix(const fs::path& file) {
  const std::string text = file.string();
  const std::string_view suffix = plugin_suffix(kind_of_plugin(text));
  return text.ends_with(suffix) ? text.substr(0, text.size() - suffix.size()) : text;
}

fs::path build_for(DeviceKind kind, const fs::path& file) {
  const fs::path wanted = without_suffix(file).append(plugin_suffix(kind));
  return exists(wanted) ? wanted : file;
}

std::vector<fs::path> files_of(const Place& place) {
  std::vector<fs::path> files;
  for (const fs::path& entry : place) {
    if (!is_directory(entry)) {
      files.push_back(entry);
      continue;
    }
    const auto first = static_cast<std::ptrdiff_t>(files.size());
    for (const fs::directory_entry& file : fs::directory_iterator(entry)) {
      if (file.path().extension() == ".so" && file.is_regular_file()) files.push_back(file.path());
    }
    std::sort(files.begin() + first, files.end());
  }
  return files;
}

// An exception cannot be caught on its way out of the loader, so it ends in std::terminate.
void refuse_on_terminate(Channel& parent) {
  static std::function<void(const std::string&)> refuse;
  refuse = [&](const std::string& cause) { parent.send({refused, cause}); };
  std::set_terminate([] {
    try {
      if (std::current_exception()) throw;
    } catch (const std::exception& error) {
      refuse(std::string("loading it threw: ") + error.what());
    } catch (...) {
      refuse("loading it threw an exception");
    }
    std::abort();
  });
}

}  // namespace

// A static constructor may do anything, so a child does the loading.
Plugin describe_plugin(const fs::path& file, const fs::path& driver_stub) {
  Child child([&](Channel& parent) {
    refuse_on_terminate(parent);
    if (!driver_stub.empty() && dlopen("libcuda.so.1", RTLD_LAZY) == nullptr) dlopen(driver_stub.c_str(), RTLD_LAZY);
    try {
      const Library library(file);
      parent.send({described, to_json_text(Plugin{without_suffix(file.filename()), "", "", library.benchmarks()})});
    } catch (const UserError& error) {
      parent.send({refused, error.cause()});
    }
  });
  const bool answered = child.channel().ready(longest_description);
  const std::optional<Message> answer = answered ? child.channel().receive() : std::nullopt;
  if (!answer) throw unusable_plugin(file, "loading it " + (answered ? child.stop().text : "did not finish"));
  if (answer->tag == refused) throw unusable_plugin(file, answer->body);
  auto plugin = from_json_text<Plugin>(answer->body);
  plugin.file = file.string();
  return plugin;
}

// NAME.sources lists them, a line each.
std::optional<fs::path> newer_source_of(const fs::path& file) {
  const fs::path list = without_suffix(file) + ".sources";
  if (!exists(list)) return {};
  for (const std::string& source : split(read_file(list), "\n")) {
    std::error_code is_gone;
    if (fs::last_write_time(source, is_gone) > last_write_time(file) && !is_gone) return source;
  }
  return {};
}

std::vector<Place> plugin_places(const Place& from_command_line, const Place& from_spec) {
  for (const fs::path& entry : from_command_line) {
    if (!exists(entry)) throw UserError(fmt::format("--plugins {}: there is no such folder or file", entry.string()));
  }
  Place from_environment;
  // An empty entry does not stand for the current directory, as it would in PATH.
  for (const std::string& entry : split(environment("WARPSWEEP_PLUGIN_PATH"), ":")) {
    if (fs::exists(entry)) {
      from_environment.emplace_back(entry);
    } else {
      notice(fmt::format("WARPSWEEP_PLUGIN_PATH names {}, which does not exist", entry));
    }
  }
  const fs::path built_in = program_folder().parent_path() / "lib/warpsweep/plugins";
  return {from_command_line, from_spec, from_environment, exists(built_in) ? Place{built_in} : Place{}};
}

std::vector<Plugin> find_plugins(const std::vector<Place>& places, DeviceKind kind) {
  std::vector<Plugin> plugins;
  std::vector<fs::path> seen;
  for (const Place& place : places) {
    const size_t from_earlier_places = plugins.size();
    for (const fs::path& found : files_of(place)) {
      const fs::path file = build_for(kind, found);
      if (contains(seen, weakly_canonical(file))) continue;
      seen.push_back(weakly_canonical(file));
      std::optional<Plugin> plugin;
      try {
        plugin = describe_plugin(absolute(file).lexically_normal());
      } catch (const UserError& error) {
        if (contains(place, found)) throw;  // It was asked for by name, and no other plugin may stand in for it.
        notice(error.what());
        continue;
      }
      std::erase_if(plugin->benchmarks, [&](const Benchmark& benchmark) {
        const Plugin* earlier = find_benchmark(plugins, benchmark.name).plugin;
        if (earlier == nullptr) return false;
        if (earlier >= plugins.data() + from_earlier_places) {
          throw UserError(fmt::format("both {} and {} offer the benchmark `{}`; remove or rename one", earlier->file,
                                      plugin->file, benchmark.name));
        }
        notice(fmt::format("`{}` from {} replaces the one in {}", benchmark.name, earlier->file, plugin->file));
        return true;
      });
      plugins.push_back(*std::move(plugin));
    }
  }
  return plugins;
}

}  // namespace warpsweep
