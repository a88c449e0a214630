// Several runs that take turns on one device, as in `compare --live`.
#pragma once

#include <map>

#include "worker/case_runner.hpp"

namespace warpsweep {

// Keeps a CaseRunner for each run, so that each run's problem stays set up between its turns.
class CaseRunners {
 public:
  CaseRunners(Device& device, SetupListener listener) : device_(&device), listener_(std::move(listener)) {}

  // Makes the run in `folder` current. The device's settings change from the last run's to those that this run made.
  void turn_to(const std::string& folder, bool with_counters);
  CaseRunner& current() { return *current_->runner; }
  bool is_fit_for(const Case& which) { return current().is_fit_for(which, runners_.size() == 1); }
  // Whether graph launches have become slower in this process. False with several runs, which are all slowed alike.
  bool has_slowed_graphs() { return runners_.size() == 1 && device_->has_slowed_graphs(); }

 private:
  struct OneRun {
    std::optional<CaseRunner> runner;
    std::unique_ptr<Undo> settings;  // Restores this run's device settings. Held during other runs' turns.
  };

  [[nodiscard]] std::unique_ptr<Undo> keep_settings() const;

  Device* device_;
  SetupListener listener_;
  std::map<std::string, OneRun> runners_;  // By the run's folder.
  OneRun* current_ = nullptr;
  std::unique_ptr<Undo> first_settings_;  // Restores the device's settings from before any run changed them.
};

}  // namespace warpsweep
