#include "audit/emulator_pass.hpp"

#include <fmt/format.h>

#include "audit/small_case.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

// An emulation at a size that the user did not choose for the emulator is given up after this long.
constexpr double own_size_seconds = 2;

// Such a launch runs some 10^8 instructions at most, which take the emulator a fraction of a second.
bool is_quick_to_emulate(const Outcome& outcome) {
  constexpr double most_seconds = 10e-6, most_threads = 1 << 16;
  return outcome.metric("time") < most_seconds &&
         outcome.grid.value_or(Dim3{}).volume() * outcome.block.value_or(Dim3{}).volume() <= most_threads;
}

// A wrong result alone is no finding: the emulator rounds some functions differently, and has fewer multiprocessors.
bool has_finding(const Emulation* emulation) {
  return emulation != nullptr && shows_fault(*emulation->reply) && is_finding(emulation->reply->outcome.cause);
}

bool is_clean(const Emulation* emulation) {
  return emulation != nullptr && emulation->reply->outcome.status == Status::ok;
}

}  // namespace

void EmulatorPass::start(const std::optional<OtherContents>& contents) {
  const Case& which = audit_->which();
  const Plugin* plugin = runner_->run.benchmark_for(*which.problem).plugin;
  const Variant& variant = runner_->run.variant_of(which);
  if (variant.gpu_only) {
    why_not_ = "the variant is for a GPU only";
    is_avoidable_ = false;
    return;
  }
  const std::vector<LaunchedKernel>& kernels = audit_->record().outcome.kernels;
  if (variant.is_python && std::ranges::none_of(kernels, &LaunchedKernel::is_triton)) {
    why_not_ = "the case launches closed code, which has no PTX";
    is_avoidable_ = false;
    return;
  }
  if (!plugin->source && plugin->emulator_hash.empty()) {
    why_not_ = fmt::format("the run has no {}.emu.so, which warpsweep_add_plugin builds", plugin->name);
    return;
  }
  const Trial own{
      .alteration = {.contents = contents, .has_no_answers = true}, .is_emulated = true, .seconds = own_size_seconds};
  Trial resized = own, sampled = own;
  resized.seconds = runner_->run.manifest().measure.timeout;
  sampled.samples_blocks = true;
  const bool is_quick = is_quick_to_emulate(audit_->record().outcome);
  try {
    const std::optional<Case> small =
        is_quick ? std::nullopt : small_case_for(which, *spec_, runner_->run.manifest().plugins);
    whole_ = &runner_->emulations.request({small.value_or(which), small ? resized : own});
  } catch (const UserError& error) {
    why_not_ = fmt::format("the case does not suit the size under `emulator:`: {}", error.what());
  }
  // A later kernel would read what the blocks that were left out should have written.
  const bool is_one_launch = !variant.is_launcher || (kernels.size() == 1 && kernels.front().launches == 1);
  if (plugin->is_described && is_one_launch && !is_quick) sample_ = &runner_->emulations.request({which, sampled});
}

bool EmulatorPass::has_ended() const {
  return (whole_ == nullptr || whole_->reply) && (sample_ == nullptr || sample_->reply);
}

bool EmulatorPass::is_resized(const Emulation& emulation) const {
  return *emulation.which.problem != *audit_->which().problem;
}

// A kernel may rightly assume things of its size, such as a multiple of its tile, that the small size breaks. That
// shows as a stray access, as a fault that the case's own size does not have, or as a fault on the GPU too.
bool EmulatorPass::confirm_finding(const Emulation& emulation) {
  const EndCause cause = emulation.reply->outcome.cause;
  if (!is_resized(emulation) || cause == EndCause::shared_race) return true;
  if (cause == EndCause::stray_access || (cause != EndCause::global_race && is_clean(sample_))) return false;
  Trial control = audit_->plain_trial();
  control.alteration.fence = Fence::end;
  control.seconds = audit_->short_timeout();
  return runner_->reply_to(audit_->worker(), emulation.which, control).outcome.status == Status::ok;
}

void EmulatorPass::judge_whole() {
  constexpr AuditPass pass = AuditPass::emulator;
  if (whole_ == nullptr) return audit_->leave_out(pass, why_not_, is_avoidable_);
  const Outcome& outcome = whole_->reply->outcome;
  if (outcome.status == Status::ok) return audit_->pass(pass);
  // A plugin passes on no cause for a buffer that the emulator has refused.
  const bool has_refused_buffer = whole_->reply->from_setup && outcome.status == Status::skipped &&
                                  !is_resized(*whole_) && outcome.cause == EndCause::other;
  if (outcome.status == Status::timeout || outcome.cause == EndCause::too_large_to_emulate || has_refused_buffer) {
    // No smaller size would help a case that needs what the emulator lacks.
    if (const Reply* sampled = sample_ != nullptr ? &*sample_->reply : nullptr;
        sampled != nullptr && !sampled->from_setup && sampled->outcome.status == Status::skipped &&
        sampled->outcome.cause == EndCause::other)
      return audit_->leave_out(pass, sampled->outcome.message);
    // Data files give a capture its only size.
    const Settings& params = audit_->which().problem->params;
    const bool has_size = params.empty() || !users_parameters(params).empty();
    return audit_->leave_out(pass,
                             fmt::format("the problem is too large to emulate whole{}",
                                         has_size ? "; give a smaller size under `emulator:`" : ""),
                             has_size);
  }
  if (outcome.cause == EndCause::gpu_only || (outcome.status == Status::skipped && !is_resized(*whole_)))
    return audit_->leave_out(pass, outcome.message);
  audit_->leave_out(pass,
                    is_resized(*whole_)
                        ? fmt::format("at {}, {}", to_text(whole_->which.problem->params), outcome.message)
                        : "on the emulator, " + outcome.message,
                    is_resized(*whole_) && outcome.status != Status::skipped);
}

void EmulatorPass::judge() {
  for (const Emulation* emulation : {sample_, whole_}) {
    if (!has_finding(emulation)) continue;
    const Outcome& finding = emulation->reply->outcome;
    if (audit_->conviction()) {
      return audit_->add_to_message(fmt::format(
          "; the emulator finds{}: {}",
          is_resized(*emulation) ? ", at " + to_text(emulation->which.problem->params) : "", finding.message));
    }
    if (confirm_finding(*emulation))
      return audit_->convict(AuditPass::emulator, {emulation->which, emulation->trial}, finding);
  }
  if (!audit_->needs(AuditPass::emulator)) return;
  judge_whole();
  if (is_clean(sample_)) audit_->pass(AuditPass::emulator);
  if (const Emulation* clean = is_clean(whole_) ? whole_ : sample_; is_clean(clean)) {
    for (const std::string& note : clean->reply->outcome.notes) audit_->add_note(note);
  }
}

}  // namespace warpsweep
