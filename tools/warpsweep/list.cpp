#include <fmt/format.h>

#include <iostream>
#include <utility>

#include "model/text.hpp"
#include "registry/search.hpp"
#include "report/text/catalog.hpp"
#include "shared.hpp"
#include "system/host.hpp"

namespace warpsweep::cli {
namespace {

int list(const Arguments& arguments) {
  const std::vector<Plugin> plugins = find_plugins(plugin_places(plugin_paths(arguments), {}), DeviceKind::cuda);
  if (arguments.operands.empty()) {
    for (const Plugin& plugin : plugins) {
      if (!plugin.benchmarks.empty()) write_overview(std::cout, plugin);
    }
    notice(plugins.empty() ? "no plugin was found; name a folder with --plugins"
                           : "`warpsweep list NAME` describes a benchmark in full");
    return exit_well;
  }

  const std::string& name = arguments.operands.front();
  bool found = false;
  for (const Plugin& plugin : plugins) {
    for (const Benchmark& benchmark : plugin.benchmarks) {
      if (!same_name(benchmark.name, name) && !same_name(plugin.name, name)) continue;
      if (std::exchange(found, true)) std::cout << '\n';
      write_details(std::cout, plugin, benchmark);
    }
  }
  if (!found)
    throw UserError(fmt::format("no benchmark or plugin is named `{}`; {} (for your own, add --plugins FOLDER)", name,
                                suggest(name, benchmark_names(plugins))));
  return exit_well;
}

}  // namespace

Command list_command() {
  return {"list",
          "[NAME]",
          0,
          1,
          "Show the plugins, or one benchmark's parameters, variants and knobs.",
          {plugins_option()},
          list};
}

}  // namespace warpsweep::cli
