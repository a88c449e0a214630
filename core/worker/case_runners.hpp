// A runner for each of the runs that take turns on one device.
#pragma once

#include <map>

#include "worker/case_runner.hpp"

namespace warpsweep {

class CaseRunners {
 public:
  CaseRunners(Device& device, SetupListener listener) : device_(&device), listener_(std::move(listener)) {}

  // The device gets the settings that this run's open problem has made, and loses those of the last run's.
  void turn_to(const std::string& folder, bool with_counters);
  CaseRunner& current() { return *current_->runner; }
  bool is_fit_for(const Case& which) { return current().is_fit_for(which, runners_.size() == 1); }
  // Where runs take turns, that is the same for them all.
  bool has_slowed_graphs() { return runners_.size() == 1 && device_->has_slowed_graphs(); }

 private:
  struct OneRun {
    std::optional<CaseRunner> runner;
    std::unique_ptr<Undo> settings;  // While it is another run's turn.
  };

  [[nodiscard]] std::unique_ptr<Undo> keep_settings() const;

  Device* device_;
  SetupListener listener_;
  std::map<std::string, OneRun> runners_;
  OneRun* current_ = nullptr;
  std::unique_ptr<Undo> first_settings_;
};

}  // namespace warpsweep
