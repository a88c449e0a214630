// An audit looks for latent bugs in a case that has passed its ordinary checks. docs/auditing.md explains the passes.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/case.hpp"

namespace warpsweep {

enum class AuditScope { best, all, none };
constexpr std::array<std::string_view, 3> audit_scope_names{"best", "all", "false"};

enum class AuditPass { inputs, schedules, bounds, emulator };
constexpr std::array<std::string_view, 4> audit_pass_names{"inputs", "schedules", "bounds", "emulator"};
inline std::string_view to_text(AuditPass pass) { return audit_pass_names.at(static_cast<size_t>(pass)); }

// Once so many of a variant's cases in a contest are convicted, its other cases there are not audited, and cannot win.
constexpr size_t most_convictions = 8;

// A range that the buffers with default contents take in place of their usual one: either the integers, or the reals.
struct OtherContents {
  bool is_for_reals = false;
  double low = 0, high = 0;

  auto operator<=>(const OtherContents&) const = default;
};

// Which end of a buffer lies against an unmapped page.
enum class Fence { none, end, start };
constexpr std::array<std::string_view, 3> fence_names{"none", "end", "start"};

// How a problem's set-up differs from the one that its cases were timed on.
struct Alteration {
  bool has_other_seed = false;
  std::optional<OtherContents> contents{};
  Fence fence = Fence::none;
  std::optional<uint64_t> fenced_buffer{};  // The number of the only buffer that is fenced. Empty: all are.
  bool has_no_answers = false;              // The results are not judged, so no right answers are worked out.
  bool is_jittered = false;                 // Inputs of reals are moved by about a tenth. No trial asks for this.
  // A GPU's architecture, for an emulated trial that only works a `cpu` reference's answers out for that GPU's worker.
  std::string answers_for{};

  auto operator<=>(const Alteration&) const = default;
};

// One step of an audit, which a worker makes: the case is launched and judged under other conditions.
struct Trial {
  Alteration alteration{};
  bool has_extreme_contents = false;  // The contents are beyond what the benchmark's own checks were written for.
  // The set-up takes its inputs and answers from the last trial's, if that differed only in fencing the buffers' ends.
  bool keeps_contents = false;
  bool lists_kernels = false;
  bool is_disturbed = false;    // Disturbed builds replace the case's kernels.
  bool is_emulated = false;     // A GPU's case runs on the emulator.
  bool samples_blocks = false;  // The emulator runs only a few blocks of each launch.
  double seconds = 0;           // The longest that the trial may take. On a GPU, set-up has `measure.timeout` besides.
  double leeway = 0;            // The share of the largest answer that an error must pass to convict.
};

struct PassResult {
  enum class End { passed, passed_in_part, not_run, convicted };

  AuditPass pass = AuditPass::inputs;
  End end = End::passed;
  std::string why{};          // Why the pass, or a part of it, did not run.
  bool is_avoidable = false;  // The user could have let the whole pass run.

  [[nodiscard]] bool has_gap() const { return end == End::passed_in_part || end == End::not_run; }
  // "the audit's `emulator` pass did not run: ...". Only for a pass that has a gap.
  [[nodiscard]] std::string gap_text() const {
    return "the audit's `" + std::string(to_text(pass)) + "` pass " +
           (end == End::not_run ? "did not run: " : "ran only in part: ") + why;
  }
};
constexpr std::array<std::string_view, 4> pass_end_names{"passed", "passed in part", "not run", "convicted"};

// What `replay` repeats. The case is the audited one, or else the same binary and block in another problem.
struct Conviction {
  Case which;
  Trial trial;
};

struct Audit {
  std::vector<PassResult> passes;  // A conviction ends the audit, so later passes are then missing.
  std::optional<Conviction> conviction;
};

}  // namespace warpsweep
