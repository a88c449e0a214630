// What the first launches of a launcher show: its kernels, its streams, and whether it waits on the host.
#pragma once

#include "device/device.hpp"

namespace warpsweep {

// The second launch is the one that counts, since a first may also create handles and workspaces. For any other
// variant, nothing is watched unless `ask_for_streams` is called.
class LauncherWatch {
 public:
  explicit LauncherWatch(bool is_launcher) : is_launcher_(is_launcher), launches_left_(is_launcher ? 2 : 0) {}

  // Makes the next launch of a variant that is no launcher show whether it uses the main or the default stream.
  void ask_for_streams() { launches_left_ = std::max(launches_left_, 1); }

  [[nodiscard]] bool is_due() const { return launches_left_ > 0; }
  // Like Device::run. Skips the case if a kernel exceeds a limit of the device, whatever the launcher made of that.
  void run(Device& device, const Action& launch);

  [[nodiscard]] const SeenLaunch& seen() const { return seen_; }
  // Empty unless the launches could not be watched. The launcher is then taken to wait, and to have streams of its own.
  [[nodiscard]] const std::string& why_unseen() const { return why_unseen_; }
  // Such a launcher rightly takes its inputs to be ready when it is called, as they are after a cudaMemcpy.
  [[nodiscard]] bool needs_idle_device() const {
    return seen_.uses_own_stream && (seen_.waits || !seen_.host_work.empty());
  }

 private:
  void require_kernels_ran(const DeviceLimits& limits, const CaseEnded* failure) const;

  void see_streams(Device& device, const Action& launch);

  bool is_launcher_;
  int launches_left_;
  SeenLaunch seen_;
  std::string why_unseen_;
};

}  // namespace warpsweep
