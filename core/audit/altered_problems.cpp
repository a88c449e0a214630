#include "audit/altered_problems.hpp"

#include <utility>

#include "described/contents.hpp"
#include "described/mentions.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

// On extreme contents the emulator may find races that the benchmark's real inputs rule out.
bool is_trap_or_wrong_result(EndCause cause) {
  return cause == EndCause::other || cause == EndCause::stray_access || cause == EndCause::stray_shared_access;
}

}  // namespace

Trial AlteredProblems::trial_with(Fence fence) const {
  Trial trial = audit_->plain_trial();
  const Described* described = runner_->recipes.described(*audit_->which().problem);
  trial.alteration.has_other_seed =
      audit_->needs(AuditPass::inputs) && (described == nullptr || !described->has_answer_in_file());
  if (audit_->needs(AuditPass::bounds) && audit_->is_from_gpu()) trial.alteration.fence = fence;
  return trial;
}

Reply AlteredProblems::reply_to(const Trial& trial) {
  return runner_->reply_to(audit_->worker(), audit_->which(), trial);
}

void AlteredProblems::judge_inputs(const Trial& trial, const Reply& reply) {
  if (reply.outcome.status == Status::ok) return audit_->pass(AuditPass::inputs);
  if (!shows_fault(reply) || (trial.has_extreme_contents && !is_trap_or_wrong_result(reply.outcome.cause)))
    return audit_->leave_out(AuditPass::inputs, reply.outcome.message);
  audit_->convict(AuditPass::inputs, {audit_->which(), trial}, reply.outcome);
  if (trial.has_extreme_contents)
    audit_->add_to_message("; if such inputs cannot occur, give the buffer its range, with `random`");
}

// Each trap costs a worker, but fencing one buffer at a time traps only once more.
void AlteredProblems::judge_bounds(Trial trial, Reply reply) {
  if (reply.outcome.status == Status::ok) return audit_->pass(AuditPass::bounds);
  const bool is_trap = reply.outcome.status == Status::failed;
  if (!shows_fault(reply) || (is_trap && reply.outcome.cause != EndCause::stray_access))
    return audit_->leave_out(AuditPass::bounds, reply.outcome.message);
  if (is_trap && code.has_closed_code) {
    audit_->leave_out(AuditPass::bounds, "closed code traps when a buffer lies against an unmapped page");
    return audit_->add_note("a vendor's kernel may read out of bounds: " + reply.outcome.message);
  }
  for (uint64_t buffer = 0;; ++buffer) {
    Trial single = trial;
    single.alteration.fenced_buffer = buffer;
    Reply own = reply_to(single);
    if (own.outcome.status == Status::ok) continue;
    if (shows_fault(own)) std::tie(trial, reply) = std::pair(single, std::move(own));
    break;
  }
  audit_->convict(AuditPass::bounds, {audit_->which(), trial}, reply.outcome);
}

// `listed` is the outcome of a trial that lists the kernels. Its message says why, if there is no list.
void AlteredProblems::find_code(const Outcome& listed) {
  if (!listed.message.empty()) {
    code.why_not = listed.message;
  } else {
    code = runner_->disturber.code_for(audit_->which(), listed.kernels, audit_->record().device);
  }
  // With no list, only the plugin's own word tells of a library.
  code.has_closed_code |= listed.kernels.empty() && runner_->run.variant_of(audit_->which()).gpu_only;
}

void AlteredProblems::try_other_seed_and_ends() {
  const Trial fenced = trial_with(Fence::end);
  const bool has_other_seed = fenced.alteration.has_other_seed;
  const bool has_fence = fenced.alteration.fence != Fence::none;
  const bool needs_code = audit_->is_from_gpu() && (has_fence || audit_->needs(AuditPass::schedules));
  if (audit_->needs(AuditPass::inputs) && !has_other_seed)
    audit_->leave_out(AuditPass::inputs, "the right answer is a file's, and holds for only one set of inputs");
  if (!has_other_seed && !needs_code) return;

  const auto reply_with_kernels = [&](Trial trial) {
    trial.lists_kernels = needs_code;
    return reply_to(trial);
  };
  const Reply fenced_reply = reply_with_kernels(fenced);
  const Trial unfenced = trial_with(Fence::none);
  const bool may_be_the_fence = has_fence && fenced_reply.outcome.status != Status::ok;
  const Reply reply = may_be_the_fence ? reply_with_kernels(unfenced) : fenced_reply;
  if (has_other_seed) judge_inputs(unfenced, reply);
  if (needs_code) find_code(reply.outcome);
  if (has_fence && audit_->needs(AuditPass::bounds)) judge_bounds(fenced, fenced_reply);
}

bool AlteredProblems::suits(const OtherContents& contents) {
  const Described* described = runner_->recipes.described(*audit_->which().problem);
  if (described == nullptr || !audit_->needs(AuditPass::inputs) ||
      !can_take_contents({*described, audit_->which()}, contents))
    return false;
  for (const BufferDescription& buffer : described->description.buffers) {
    if (!has_stated_answer({*described, audit_->which()}, buffer)) continue;
    audit_->leave_out(AuditPass::inputs,
                      "the `expect` of `" + buffer.name + "` reads no input, so it may not suit extreme ones");
    return false;
  }
  return true;
}

// A `cpu` reference uses one core, and takes a thousand times as long as a kernel. So spare cores work its answers out
// ahead, and the GPU's worker finds them in the cache. Nothing depends on their success.
void AlteredProblems::start_answering(const OtherContents& contents) {
  constexpr double least_kernel_seconds = 10e-6;
  const std::optional<Case> reference = runner_->recipes.reference_case(audit_->which());
  if (!reference || !runner_->run.variant_of(*reference).is_on_cpu ||
      audit_->record().outcome.metric("time") < least_kernel_seconds || !suits(contents))
    return;
  runner_->emulations.request(
      {*reference,
       {.alteration = {.contents = contents, .answers_for = architecture_of(audit_->record().device)},
        .is_emulated = true,
        .seconds = audit_->plain_trial().seconds}});
}

bool AlteredProblems::try_contents(const OtherContents& contents) {
  if (!suits(contents)) return false;
  Trial trial = audit_->plain_trial();
  trial.alteration.contents = contents;
  trial.has_extreme_contents = true;
  trial.seconds = audit_->short_timeout();
  unjudged_.emplace(trial, reply_to(trial));
  return unjudged_->second.outcome.status == Status::ok;
}

// A rival that meets a `check` on these contents shows that the check suits them.
void AlteredProblems::judge_contents(bool has_any_case_passed) {
  if (!unjudged_) return;
  auto [trial, reply] = *std::exchange(unjudged_, std::nullopt);
  if (reply.outcome.cause == EndCause::doubtful_check && has_any_case_passed)
    reply.outcome = {.status = Status::wrong, .message = reply.outcome.message};
  judge_inputs(trial, reply);
}

// Kept contents spare most of a set-up. They may hold pointers into the old buffers, so only fresh contents can
// convict.
void AlteredProblems::try_starts() {
  const Trial trial = trial_with(Fence::start);
  if (trial.alteration.fence == Fence::none) return;
  Trial quick = trial;
  quick.keeps_contents = true;
  Reply reply = reply_to(quick);
  if (reply.outcome.status != Status::ok) reply = reply_to(trial);
  has_passed_starts_ = reply.outcome.status == Status::ok;
  judge_bounds(trial, reply);
}

}  // namespace warpsweep
