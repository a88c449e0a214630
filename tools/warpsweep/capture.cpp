#include <fmt/format.h>

#include <charconv>
#include <iostream>

#include "command.hpp"
#include "model/text.hpp"
#include "report/text/layout.hpp"
#include "results/phrases.hpp"
#include "system/host.hpp"
#include "system/program.hpp"
#include "workflow/capturing.hpp"

namespace warpsweep::cli {
namespace {

std::string shortened(const std::string& name) {
  constexpr size_t longest = 100;
  return printable(name.size() > longest ? name.substr(0, longest - 3) + "..." : name);
}

// A kernel's first row has its sums, and each of its costliest shapes gets a row.
std::string kernel_table(const std::vector<capture::KernelTally>& kernels) {
  constexpr size_t most_shapes = 3;
  std::vector<Column> columns{{"share"}, {"time"},  {"launches"},        {"in graphs"},          {"grid"},
                              {"block"}, {"first"}, {"id", Align::left}, {"kernel", Align::left}};
  double all_nanoseconds = 1;
  for (const capture::KernelTally& kernel : kernels) all_nanoseconds += static_cast<double>(kernel.all.nanoseconds);
  const auto add = [&](const capture::ShapeTally& tally, const capture::ShapeTally* shape, const std::string& id,
                       const std::string& name) {
    const auto nanoseconds = static_cast<double>(tally.nanoseconds);
    add_row(columns,
            {fmt::format("{:.1f}%", 100 * nanoseconds / all_nanoseconds), time_text(nanoseconds * 1e-9),
             std::to_string(tally.launches + tally.launches_in_graphs),
             tally.launches_in_graphs > 0 ? std::to_string(tally.launches_in_graphs) : "",
             shape != nullptr ? to_text(shape->grid) : "", shape != nullptr ? to_text(shape->block) : "",
             shape != nullptr && shape->first_launch > 0 ? std::to_string(shape->first_launch) : "", id, name});
  };
  for (const auto& [symbol, name, id, all, shapes] : kernels) {
    add(all, shapes.size() == 1 ? &shapes.front() : nullptr, id, shortened(name));
    for (size_t i = 0; shapes.size() > 1 && i < std::min(shapes.size(), most_shapes); ++i)
      add(shapes[i], &shapes[i], "", fmt::format("  shape {} of {}", i + 1, shapes.size()));
  }
  return lay_out(columns);
}

CaptureRequest request_of(const Arguments& arguments) {
  CaptureRequest request{.program = arguments.passed_on,
                         .kernel = arguments.one("kernel"),
                         .source = arguments.one("source"),
                         .flags = arguments.all("flag"),
                         .out = arguments.one("out")};
  if (request.program.empty()) throw UserError("name the program after `--`, as in `warpsweep capture -- ./app ARGS`");
  for (const std::string option : {"out", "launch", "source", "flag"}) {
    if (arguments.has(option) && request.kernel.empty())
      throw UserError(fmt::format("--{} needs --kernel NAME; with no option, `capture` lists the names", option));
  }
  if (!request.kernel.empty() && request.out.empty()) throw UserError("--kernel needs --out DIR, for the capture");
  if (!request.flags.empty() && request.source.empty()) throw UserError("--flag is for building --source");
  const std::string launch = arguments.one("launch", "1");
  const auto [end, error] = std::from_chars(launch.data(), launch.data() + launch.size(), request.launch);
  if (error != std::errc{} || end != launch.data() + launch.size() || request.launch == 0)
    throw UserError(fmt::format("--launch counts a kernel's launches from 1, and cannot be `{}`", launch));
  return request;
}

// Only the program writes to stdout, and its own failure is the exit status.
int list_or_capture(const Arguments& arguments) {
  const CaptureRequest request = request_of(arguments);
  const CaptureResult result = capture_launch(request);
  if (!result.failure.empty()) notice(result.failure);
  if (!result.kernels.empty()) std::cerr << '\n' << kernel_table(result.kernels) << '\n';
  if (request.kernel.empty() && result.failure.empty()) {
    notice(
        "capture one with `warpsweep capture --kernel NAME --out DIR -- ...`; `--launch` takes a number such as those "
        "under `first`");
  } else if (result.failure.empty()) {
    notice(fmt::format("captured {:.4g} MB in {}, and a replay gives the program's own answer",
                       static_cast<double>(result.bytes) * 1e-6, request.out.string()));
    for (const std::string& remark : result.remarks) notice(remark);
    if (!result.source_fault.empty())
      notice(fmt::format("a build of the source does not: {}; mend the spec's `flags`, or the source",
                         result.source_fault));
    if (!result.kept_source.empty())
      notice(
          fmt::format("the spec builds a copy of the source, so make your edits in {}", result.kept_source.string()));
    notice(fmt::format("run it with `{}`", shell_line({"warpsweep", "run", result.spec})));
  }
  if (result.program_status != 0) return result.program_status;
  return result.failure.empty() && result.source_fault.empty() ? exit_well : exit_bad_result;
}

}  // namespace

Command capture_command() {
  return {"capture",
          "",
          0,
          0,
          "List a program's kernels by their time, or capture one launch as a spec, with its real data.",
          {{"kernel", "NAME", "the kernel to capture: its name, some words of that, or its id in the list"},
           {"out", "DIR", "the new folder for the capture"},
           {"launch", "N", "which of the kernel's launches, from 1; by default the first"},
           {"source", "FILE.cu", "the kernel's source, so that macros can be swept and edits tried"},
           {"flag", "FLAG", "a flag for building the source, as in --flag=-DTILE=32; repeat it for more", true}},
          list_or_capture,
          "PROGRAM ARGS"};
}

}  // namespace warpsweep::cli
