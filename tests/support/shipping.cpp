#include "support/shipping.hpp"

#include <cmath>

#include "model/text.hpp"
#include "store/run.hpp"

namespace warpsweep::test {

void Shipping::tune(const std::string& spec_text, const Timing& timing, const Words& options) {
  Words words{"run", spec(spec_text), "--device", "emulator", "--out", "emulated", "--set=measure.audit=false"};
  words.insert(words.end(), options.begin(), options.end());
  const Result result = warpsweep(words);
  ASSERT_LT(result.status, 2) << result.err;
  store_timed("run", timing);
}

void Shipping::store_timed(const std::string& folder, const Timing& timing) {
  const auto emulated = warpsweep::Run::open(scratch.path() / "emulated");
  Manifest manifest = emulated.manifest();
  manifest.device_kind = DeviceKind::cuda;
  for (Plugin& plugin : manifest.plugins) plugin.source = emulated.source_of(plugin);
  std::vector<Record> timed = records("emulated");
  for (Record& record : timed) {
    record.device = {.name = "NVIDIA H100", .compute_capability = 90, .sms = 132};
    if (record.outcome.status == Status::ok) record.outcome.audit = Audit{{{AuditPass::inputs}}, {}};
    const double time = timing(record);
    if (record.outcome.status == Status::ok)
      record.outcome.metrics.insert({{"time", time}, {"time_low", time}, {"time_high", time}});
  }
  store_run(scratch.path() / folder, timed, manifest);
}

Result Shipping::best(const std::string& format, Words more) {
  more.insert(more.begin(), {"best", "--format", format});
  return warpsweep(more);
}

ProgramResult Shipping::build(const std::string& program, const Words& flags) {
  Words words{"nvcc", "-std=c++14",           "-Wno-deprecated-gpu-targets", scratch.write("main.cu", program),
              "-o",   scratch.path() / "main"};
  words.insert(words.end(), flags.begin(), flags.end());
  return run_program(words);
}

std::string Shipping::copy_data(const std::string& spec_name) {
  copy(installed("share/warpsweep/tests/data/ship"), scratch.path());
  return read_file(scratch.path() / spec_name);
}

double Shipping::scale_timing(Record& record) {
  if (record.which.variant == "library") return 0.5e-3;
  const double steps = std::log2(number_of(record, "tile") / 32) - std::log2(number_of(record, "n") / 256) / 2;
  return 1e-3 * (1 + 0.04 * std::abs(steps));
}

int64_t Shipping::number_of(const Record& record, const std::string& name) {
  const Setting* knob = find_named(record.which.knobs, name);
  const Setting* setting = knob != nullptr ? knob : find_named(record.which.problem->params, name);
  return setting != nullptr ? std::get<int64_t>(setting->value) : 0;
}

}  // namespace warpsweep::test
