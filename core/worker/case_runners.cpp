#include "worker/case_runners.hpp"

namespace warpsweep {

std::unique_ptr<Undo> CaseRunners::keep_settings() const {
  // NOLINTNEXTLINE(modernize-make-unique): an Undo cannot be moved.
  return std::unique_ptr<Undo>(new Undo(device_->keep_settings()));
}

void CaseRunners::turn_to(const std::string& folder, bool with_counters) {
  if (current_ != nullptr) current_->settings = keep_settings();
  first_settings_.reset();
  first_settings_ = keep_settings();
  current_ = &runners_[folder];
  current_->settings.reset();
  if (current_->runner) return;
  Run run = Run::open(folder);
  if (with_counters) run.ask_for_counters();
  current_->runner.emplace(*device_, std::move(run), listener_);
}

}  // namespace warpsweep
