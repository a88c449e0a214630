#include "build/recipe.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "build/flags.hpp"
#include "build/source.hpp"
#include "system/files.hpp"

namespace warpsweep {

std::string architecture_of(const DeviceInfo& device) {
  if (device.kind == DeviceKind::emulator) return "";
  return fmt::format("sm_{}{}", device.compute_capability, device.compute_capability >= 90 ? "a" : "");
}

std::string assumed_architecture(const Source& source) {
  for (const std::string& flag : source.flags) {
    if (flag.starts_with(architecture_flag))
      return boost::replace_first_copy(flag.substr(architecture_flag.size()), "compute_", "sm_");
  }
  return architecture_of({.compute_capability = 90});
}

std::string planned_architecture(DeviceKind kind, const DeviceInfo* gpu, const Source& source) {
  if (kind == DeviceKind::emulator) return "";
  return gpu != nullptr ? architecture_of(*gpu) : assumed_architecture(source);
}

Recipe cubin_recipe(std::shared_ptr<const Source> source, const std::string& architecture) {
  std::string chosen = architecture.empty() ? assumed_architecture(source ? *source : Source{}) : architecture;
  return {std::move(source), Target::cubin, std::move(chosen)};
}

std::string shown_message(const Build& build, const Recipe& recipe) {
  const std::string_view message = std::string_view(build.message).substr(build.message.starts_with("./") ? 2 : 0);
  if (!recipe.source || !message.starts_with(tree_folder)) return build.message;
  const std::string root = short_path(recipe.source->root);
  return (root == "." ? "" : root + "/") + std::string(message.substr(std::string_view(tree_folder).size()));
}

}  // namespace warpsweep
