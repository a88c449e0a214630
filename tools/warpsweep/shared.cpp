#include "shared.hpp"

#include <fmt/format.h>

#include <cctype>
#include <charconv>

#include "model/text.hpp"
#include "registry/search.hpp"
#include "store/records.hpp"
#include "system/host.hpp"

namespace warpsweep::cli {
namespace {

std::string shell_word(const std::string& text) {
  const auto is_plain = [](char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || contains(std::string_view("/._-+"), c);
  };
  if (std::ranges::all_of(text, is_plain)) return text;
  std::string quoted = "'";
  for (const char c : text) quoted += c == '\'' ? std::string("'\\''") : std::string(1, c);
  return quoted + "'";
}

std::vector<std::string> texts_of(const std::vector<Text>& pieces) {
  std::vector<std::string> texts(pieces.size());
  std::ranges::transform(pieces, texts.begin(), &Text::text);
  return texts;
}

}  // namespace

Option plugins_option() { return {"plugins", "DIR", "look here first for plugins", true}; }
Option set_option() {
  return {"set", "AXIS=VALUES", "replace an axis: n=2^20, 'block=[64,128]'; or measure.cache=warm", true};
}
Option device_option() { return {"device", "auto|emulator|N", "N is a GPU, from 0; auto takes GPU 0 if there is one"}; }

std::vector<std::filesystem::path> plugin_paths(const Arguments& arguments) {
  const std::vector<std::string> given = arguments.all("plugins");
  return {given.begin(), given.end()};
}

std::optional<DeviceChoice> chosen_device(const Arguments& arguments) {
  const std::string given = arguments.one("device", "auto");
  if (same_name(given, "auto")) return {};
  if (same_name(given, "emulator")) return DeviceChoice{DeviceKind::emulator};
  DeviceChoice choice;
  const auto [end, error] = std::from_chars(given.data(), given.data() + given.size(), choice.ordinal);
  if (error != std::errc{} || end != given.data() + given.size() || choice.ordinal < 0) {
    throw UserError(fmt::format("--device does not take `{}`; write auto, emulator, or a GPU's number", given));
  }
  return choice;
}

DeviceChoice device_for(const Run& run, const Arguments& arguments) {
  const DeviceKind kind = run.manifest().device_kind;
  const DeviceChoice choice = chosen_device(arguments).value_or(DeviceChoice{kind});
  if (choice.kind != kind) {
    throw UserError(fmt::format("{} was planned for {}; for another kind of device, start a new run from the spec",
                                run.folder().string(), kind == DeviceKind::cuda ? "a GPU" : "the emulator"));
  }
  return choice;
}

bool has_cases(const Plan& plan) {
  if (plan.cases.empty()) notice("no case passes the spec's `where`");
  return !plan.cases.empty();
}

Plan plan_for(const Spec& spec, const Arguments& arguments, DeviceKind kind) {
  return make_plan(spec, find_plugins(plugin_places(plugin_paths(arguments), spec.plugins), kind), kind);
}

Run create_run(const std::filesystem::path& folder, const Spec& spec, const Plan& plan, const Arguments& arguments,
               DeviceKind kind) {
  for (const Plugin& plugin : plan.plugins) {
    if (kind_of_plugin(plugin.file) == kind) continue;
    throw UserError(fmt::format("there is no {}{} beside {}; {}", plugin.name, plugin_suffix(kind), plugin.file,
                                kind == DeviceKind::cuda ? "build it with nvcc, or use --device emulator"
                                                         : "warpsweep_add_plugin builds one for the emulator"));
  }
  const Manifest manifest{.name = spec.name,
                          .description = spec.description,
                          .created = utc_now(),
                          .version = WARPSWEEP_VERSION,
                          .spec_file = spec.file,
                          .spec_text = spec.text,
                          .overrides = arguments.all("set"),
                          .device_kind = kind,
                          .measure = spec.measure,
                          .baselines = texts_of(spec.baselines),
                          .claims = texts_of(spec.claims),
                          .plugins = plan.plugins};
  return Run::create(folder.empty() ? Run::claim_default_folder(spec.name) : folder, manifest, plan.cases);
}

Results read_results(const Run& run) {
  Results results{run.folder().string(), run.manifest(), merged_records(run), {}};
  if (!run.manifest().claims.empty())
    results.claims = judge_claims(run.manifest(), results.records, missing_cases(run, results.records));
  return results;
}

std::string command_text(const std::string& command, const std::filesystem::path& folder, const std::string& rest) {
  return fmt::format("warpsweep {} {}{}{}", command, shell_word(folder.string()), rest.empty() ? "" : " ", rest);
}

}  // namespace warpsweep::cli
