// The result of one case on one device.
#pragma once

#include <array>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "model/accuracy.hpp"
#include "model/audit.hpp"
#include "model/benchmark.hpp"
#include "model/case.hpp"
#include "model/metrics.hpp"
#include "model/profile.hpp"
#include "model/trace.hpp"

namespace warpsweep {

// From best to worst: of two records of one attempt, the worse wins.
enum class Status { ok, skipped, timeout, failed, wrong };
constexpr std::array<std::string_view, 5> status_names{"ok", "skipped", "timeout", "failed", "wrong"};

inline std::string_view to_text(Status status) { return status_names.at(static_cast<size_t>(status)); }
inline bool is_fault(Status status) { return status > Status::skipped; }

// The reasons for a skip or a failure that the runner or a report acts on. A message is only for people.
enum class EndCause {
  other,
  gpu_only,
  out_of_memory,
  too_large_to_emulate,
  doubtful_check,  // A `check` of integers has failed on contents that it may not have been written for.
  stray_access,    // Outside every buffer.
  stray_shared_access,
  shared_race,
  global_race,
  other_finding,
  machine_trouble  // A compiler was killed, or could not write. That is no verdict, so a resume tries the case again.
};
// Whether a fault on the emulator is one that it found in a kernel, and not just a wrong result or a failure.
inline bool is_finding(EndCause cause) {
  return cause == EndCause::stray_access || cause == EndCause::stray_shared_access || cause == EndCause::shared_race ||
         cause == EndCause::global_race || cause == EndCause::other_finding;
}

constexpr const char* shared_gpu_warning =
    "another process is using this GPU, which disturbs the time; see `nvidia-smi`";

// Ends the case in hand with a status other than `ok`.
class CaseEnded : public std::runtime_error {
 public:
  CaseEnded(Status status, const std::string& message, EndCause cause = EndCause::other)
      : std::runtime_error(message), status_(status), cause_(cause) {}
  [[nodiscard]] Status status() const { return status_; }
  [[nodiscard]] EndCause cause() const { return cause_; }

 private:
  Status status_;
  EndCause cause_;
};

struct DeviceInfo {
  DeviceKind kind = DeviceKind::cuda;
  std::string name;
  std::string uuid;
  std::string driver;
  uint32_t compute_capability = 0;  // 90 for sm_90.
  uint32_t sms = 0;
  uint64_t l2_bytes = 0;
  double peak_bandwidth = 0;  // Of device memory, in bytes a second.
  double peak_sm_clock = 0;   // In hertz.
};

// A GeForce's tensor cores take twice as long when they sum in f32.
inline bool is_geforce(const DeviceInfo& device) { return device.name.find("GeForce") != std::string::npos; }

// A kernel or copy, from when its stream reached it until it ended. Times are in seconds from the launch's start.
struct Operation {
  std::string label;
  uint32_t stream = 0;  // 0 is the main stream, and i + 1 is side stream i.
  double start = 0, end = 0;
  bool operator==(const Operation&) const = default;
};
using Timeline = std::vector<Operation>;

// A kernel that one launch of a case ran with one block. If the grids differed, the grid is the costliest launch's.
struct LaunchedKernel {
  std::string name;  // Mangled in a trial's outcome, and in a record with no namespace or arguments.
  Dim3 grid{}, block{};
  uint64_t launches = 1;
  uint64_t registers = 0, shared_bytes = 0;
  double occupancy = 0;  // The emulator knows neither this nor the registers.
  bool is_triton = false;
  std::string ptx{};  // Of a Triton kernel, and only in a trial's outcome.

  bool operator==(const LaunchedKernel&) const = default;
};

// What the worker found.
struct Outcome {
  Status status = Status::ok;
  bool verified = false;
  std::string message;
  EndCause cause = EndCause::other;
  std::vector<std::string> warnings;
  std::vector<std::string> notes;     // From the emulator: code that CUDA does not bless, but that works.
  std::optional<Dim3> grid, block;    // As launched; the main kernel's, when the variant picks its own.
  uint64_t dynamic_shared_bytes = 0;  // As the variant asked for them with that shape.
  std::string kernel;                 // Of a described benchmark, with its template arguments: "product<64, 8>".
  std::string launch_hash;            // Of a described kernel's code, arguments and shape, if the case has knobs.
  std::string occupancy_limit;        // "threads", "blocks", "registers" or "shared memory".
  std::string flop_type;              // The element type of the largest input, if the case has a `flop_rate`.
  Metrics metrics;
  std::vector<Accuracy> accuracy;          // For each output and inout that was compared with a right answer.
  std::optional<Fingerprint> fingerprint;  // Of a wrong result whose right answer is the reference's.
  std::vector<double> samples;
  bool is_ungated = false;      // The host's delays are in the samples.
  bool was_gpu_shared = false;  // So is another process's work.
  Timeline timeline;
  std::string engine;            // "ptx" on the emulator. A stored run may have "source".
  std::vector<Access> accesses;  // From the emulator, or with a profile.
  std::optional<Profile> profile;
  std::optional<OtherContents> also_verified_on;  // If the default contents do not move the answer.
  std::optional<Audit> audit;
  std::vector<LaunchedKernel> kernels;  // Of a launcher, or from a trial that lists them.

  [[nodiscard]] std::optional<double> metric(std::string_view name) const {
    const auto found = metrics.find(name);
    return found == metrics.end() ? std::nullopt : std::optional(found->second);
  }
  // All that should give a user pause: the warnings, the notes, and the gaps in the audit.
  [[nodiscard]] std::vector<std::string> cautions() const {
    std::vector<std::string> all = warnings;
    for (const std::string& note : notes) all.push_back("note: " + note);
    for (const PassResult& pass : audit ? audit->passes : std::vector<PassResult>{}) {
      if (pass.has_gap()) all.push_back(pass.gap_text());
    }
    return all;
  }
  // Whether `time` is from a timer other than `events`.
  [[nodiscard]] bool is_retimed() const { return metrics.contains(events_time_metric); }
};

// How a case did when its contest's leaders were timed again in turns.
struct PlayoffResult {
  std::string contest;  // A hash of the contest's timed records. Once they change, the playoff no longer decides it.
  uint64_t finalists = 0, turns = 0;
  double ratio = 1;  // Of its time to the winner's.
  bool ranks_first = false;
  bool operator==(const PlayoffResult&) const = default;
};

struct Record {
  Case which;
  std::string task;
  Role role = Role::contender;
  int64_t attempt = 1;
  Outcome outcome;
  DeviceInfo device;
  std::string plugin_name, plugin_hash;
  std::string method;  // See method_text.
  std::string host, job, at;
  std::optional<PlayoffResult> playoff{};
};

}  // namespace warpsweep
