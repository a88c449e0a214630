#include "audit/disturbed_code.hpp"

#include <fmt/format.h>

#include "binary/fat_binary.hpp"
#include "model/text.hpp"
#include "ptx/disturb.hpp"

namespace warpsweep {
namespace {

Recipe recipe_of_ptx(std::string text, const DeviceInfo& device) {
  const std::string hash = to_hex(hash_of(text));
  return cubin_recipe(std::make_shared<Source>(Source{".", {{"disturbed.ptx", hash, std::move(text)}}, {}, {}}),
                      architecture_of(device));
}

}  // namespace

const CodeDisturber::Binary& CodeDisturber::binary_of(const Case& which, const DeviceInfo& device) {
  const Plugin& plugin = *run_->benchmark_for(*which.problem).plugin;
  std::optional<Recipe> recipe;
  if (plugin.source) recipe = recipes_.needed_by(which, architecture_of(device)).front().recipe;
  Builder& builder = builder_ ? *builder_ : builder_.emplace();
  const std::string key = device.name + (recipe ? to_hex(builder.key_of(*recipe)) : plugin.file);
  if (const auto known = binaries_.find(key); known != binaries_.end()) return known->second;

  Build build = recipe ? builder.get(*recipe) : Build{Status::ok, "", read_file(run_->unchanged_file_of(plugin))};
  Binary binary{std::move(build.binary)};
  if (!recipe || recipe->target != Target::cubin)
    binary.texts = ptx_in_library(binary.bytes, device.compute_capability);
  if (!build.ptx.empty()) binary.texts.push_back(std::move(build.ptx));
  for (const std::string& text : binary.texts) binary.modules.emplace_back(text);
  return binaries_[key] = std::move(binary);
}

// Python has no binary. Its trial has brought the PTX of each kernel that Triton compiled.
CodeDisturber::Binary CodeDisturber::binary_of_triton(const std::vector<LaunchedKernel>& kernels) {
  Binary binary;
  for (const LaunchedKernel& kernel : kernels) {
    if (kernel.is_triton) binary.bytes += kernel.name + "\n";
    if (!kernel.ptx.empty()) binary.texts.push_back(kernel.ptx);
  }
  for (const std::string& text : binary.texts) binary.modules.emplace_back(text);
  return binary;
}

DisturbedCode CodeDisturber::code_for(const Case& which, const std::vector<LaunchedKernel>& kernels,
                                      const DeviceInfo& device) {
  if (kernels.empty()) return {.why_not = "the case launches no kernel, unless through a graph"};
  DisturbedCode code;
  try {
    const Binary of_triton = binary_of_triton(kernels);
    const Binary& binary = run_->variant_of(which).is_python ? of_triton : binary_of(which, device);
    // A plugin holds the names of its own kernels, to register them with CUDA.
    const auto is_closed = [&](const LaunchedKernel& kernel) {
      return binary.bytes.find(kernel.name) == std::string::npos;
    };
    code.has_closed_code = std::ranges::any_of(kernels, is_closed);
    std::vector<LaunchedKernel> left = kernels;
    for (const ptx::Declarations& module : binary.modules) {
      const auto found =
          std::ranges::stable_partition(left, [&](const auto& one) { return !module.has_kernel(one.name); });
      if (found.empty()) continue;
      code.recipes.push_back(recipe_of_ptx(ptx::disturbed_module(module, {found.begin(), found.end()}), device));
      left.erase(found.begin(), found.end());
    }
    if (left.empty()) return code;
    code.is_avoidable = binary.modules.empty() && !std::ranges::all_of(left, is_closed) &&
                        !run_->benchmark_for(*which.problem).plugin->is_described;
    code.why_not = code.is_avoidable ? "the plugin holds no PTX for this GPU; build it again with warpsweep_add_plugin"
                   : code.has_closed_code ? "the case launches closed code, which has no PTX"
                                          : "one of the case's kernels has no PTX of its own";
  } catch (const ptx::Unsupported& what) {
    code.why_not = fmt::format("a kernel {}", what.what());
  } catch (const ptx::SyntaxError& error) {
    code.why_not = fmt::format("the PTX cannot be read, at its {}", error.what());
  }
  return code;
}

}  // namespace warpsweep
