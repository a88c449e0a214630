#include "shared.hpp"

#include <fmt/format.h>

#include <charconv>

#include "model/text.hpp"
#include "system/host.hpp"

namespace warpsweep::cli {

Option plugins_option() { return {"plugins", "DIR", "look here first for plugins", true}; }
Option set_option() {
  return {"set", "AXIS=VALUES", "replace an axis: n=2^20, 'block=[64,128]'; or measure.cache=warm, search.cases=400",
          true};
}
Option retry_option() {
  return {"retry", "STATUS,...", "also run again the cases that ended so: timeout,failed", true};
}

Option variant_option() { return {"variant", "NAME", "only this variant's cases may win"}; }
Option winners_of_option() { return {"winners-of", "RUN", "plan only the case that won each problem of RUN"}; }

double percentage(const Arguments& arguments, const std::string& option) {
  const std::string text = arguments.one(option);
  double percent = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), percent);
  if (error != std::errc{} || trimmed(end) != "%" || !(percent >= 0))
    throw UserError(fmt::format("--{} does not take `{}`; write a percentage, such as 3%", option, text));
  return percent / 100;
}

std::vector<std::filesystem::path> plugin_paths(const Arguments& arguments) {
  const std::vector<std::string> given = arguments.all("plugins");
  return {given.begin(), given.end()};
}

std::vector<Status> statuses_to_retry(const Arguments& arguments) {
  const std::vector<std::string> names(status_names.begin(), status_names.end());
  std::vector<Status> statuses;
  for (const std::string& word : split(join(arguments.all("retry"), ","), ",")) {
    const auto found = std::ranges::find(names, lower(trimmed(word)));
    if (found == names.end())
      throw UserError(fmt::format("--retry does not take `{}`; {}", word, suggest(word, names)));
    statuses.push_back(static_cast<Status>(found - names.begin()));
  }
  return statuses;
}

std::optional<Run> existing_run(const Arguments& arguments) {
  if (!std::filesystem::is_directory(arguments.operands.front())) {
    for (const char* option : {"retry", "resume"}) {
      if (arguments.has(option))
        throw UserError(fmt::format("--{} goes with a run's folder, and a spec starts a new run", option));
    }
    return {};
  }
  Run run = Run::open(arguments.operands.front());
  for (const char* option : {"out", "set", "plugins", "winners-of", "variant"}) {
    if (arguments.has(option) && !(run.manifest().search && option == std::string_view("set")))
      throw UserError(fmt::format("a run's plan is frozen, so --{} goes only with a spec", option));
  }
  tell_of_edited_sources(run);
  return run;
}

Option device_option() {
  return {"device", "auto|emulator|all|N,...", "GPUs count from 0, and each gets a worker; auto is GPU 0"};
}

Devices chosen_devices(const Arguments& arguments) {
  const std::string given = arguments.one("device", "auto");
  if (same_name(given, "auto")) return {};
  if (same_name(given, "all")) return {DeviceKind::cuda, {}};
  Devices devices{{}, {}};
  for (const std::string& item : split(given, ",")) {
    const std::string_view word = trimmed(item);
    const DeviceKind kind = same_name(word, "emulator") ? DeviceKind::emulator : DeviceKind::cuda;
    int& ordinal = devices.ordinals.emplace_back();
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), ordinal);
    const bool is_number = error == std::errc{} && end == word.data() + word.size() && ordinal >= 0;
    if ((kind == DeviceKind::cuda && !is_number) || devices.kind.value_or(kind) != kind)
      throw UserError(
          fmt::format("--device does not take `{}`; write auto, emulator, all, or GPUs' numbers such as 0,1", given));
    devices.kind = kind;
  }
  return devices;
}

PlanRequest plan_request(const Arguments& arguments) {
  if (arguments.has("variant") && !arguments.has("winners-of"))
    throw UserError(
        "with a spec, --variant chooses among the winners of --winners-of; to sweep one variant, write --set variant=" +
        arguments.one("variant"));
  return {.spec_file = arguments.operands.front(),
          .overrides = arguments.all("set"),
          .plugin_paths = plugin_paths(arguments),
          .out = arguments.one("out"),
          .winners_of = arguments.one("winners-of"),
          .winning_variant = arguments.one("variant")};
}

}  // namespace warpsweep::cli
