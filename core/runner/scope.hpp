// What a plugin sets up for a problem, or for one case of it.
#pragma once

#include <warpsweep/abi.h>

#include <deque>
#include <map>
#include <optional>
#include <vector>

#include "runner/expectation.hpp"

namespace warpsweep {

// A function of the plugin's that looks at a finished launch.
struct Probe {
  ws_probe function = nullptr;
  void* closure = nullptr;
};

struct OwnCheck {
  const Buffer* checked = nullptr;
  Probe probe;

  [[nodiscard]] const Buffer& buffer() const { return *checked; }
};

class Scope {
 public:
  // A case's scope has the problem's as `outer`.
  Scope(Device& device, const Benchmark& benchmark, const Measure& measure, const Scope* outer)
      : device_(&device), benchmark_(&benchmark), measure_(&measure), outer_(outer) {}
  Scope(const Scope&) = delete;
  Scope& operator=(const Scope&) = delete;

  // The table that the plugin fills this scope through.
  ws_setup services(const ws_launch* launch);

  // Each of these takes in the outer scope, where this one has not replaced it.
  [[nodiscard]] std::vector<const Buffer*> buffers() const;
  [[nodiscard]] std::vector<const Expectation*> expectations() const;
  [[nodiscard]] std::vector<const OwnCheck*> checks() const;
  [[nodiscard]] std::map<std::string, Probe> metrics() const;
  [[nodiscard]] std::vector<DeviceVariable> variables() const;
  [[nodiscard]] std::vector<std::string> warnings() const;
  [[nodiscard]] ws_work work() const;
  // The benchmark's reason, if it opted out of checking.
  [[nodiscard]] std::optional<std::string> unverified() const;

  [[nodiscard]] bool judges(const Buffer& buffer) const {
    return judges_itself(buffer) || (outer_ != nullptr && outer_->judges(buffer));
  }

 private:
  void* add_buffer(const ws_buffer& buffer);
  void add_expectation(const ws_expectation& expectation);
  void add_metric(const std::string& name, Probe probe);
  [[nodiscard]] const Buffer& result_at(const void* address) const;
  [[nodiscard]] bool judges_itself(const Buffer& buffer) const;
  template <class Judge>
  std::vector<const Judge*> in_force(std::vector<Judge> Scope::*judges) const;

  Device* device_;
  const Benchmark* benchmark_;
  const Measure* measure_;
  const Scope* outer_;
  std::deque<Buffer> buffers_;
  std::vector<Expectation> expectations_;
  std::vector<OwnCheck> checks_;
  std::map<std::string, Probe> metrics_;
  std::vector<DeviceVariable> variables_;
  std::vector<std::string> warnings_;
  std::optional<ws_work> work_;
  std::optional<std::string> unverified_;
};

}  // namespace warpsweep
