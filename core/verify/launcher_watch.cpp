#include "verify/launcher_watch.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "verify/shape.hpp"

namespace warpsweep {

// A launcher that goes on after a refusal may have another way, which its results then judge.
void LauncherWatch::require_kernels_ran(const DeviceLimits& limits, const CaseEnded* failure) const {
  for (const SeenKernel& kernel : seen_.kernels) {
    const std::string name = plain_label(kernel.name);
    if (kernel.is_unjoined) {
      throw CaseEnded(Status::failed,
                      fmt::format("it leaves `{}` running on a stream of its own, which cannot be timed; launch on "
                                  "`stream`, or have `stream` or the host wait for that work",
                                  name));
    }
    if (!kernel.was_refused) continue;
    if (to_dim3(kernel.facts.grid).volume() * to_dim3(kernel.facts.block).volume() == 0)
      throw CaseEnded(Status::failed, fmt::format("it launches `{}` with an empty grid or block", name));
    try {
      require_kernel_fits(kernel.facts, limits);
      if (!kernel.exceeded_limit.empty()) throw CaseEnded(Status::skipped, kernel.exceeded_limit);
    } catch (const CaseEnded& beyond) {
      throw CaseEnded(Status::skipped, fmt::format("`{}`: {}", name, beyond.what()));
    }
    if (failure == nullptr) continue;
    throw CaseEnded(
        Status::failed,
        fmt::format("{}; CUDA refused to launch `{}` with the grid {}, the block {} and {} bytes of shared memory",
                    failure->what(), name, to_text(to_dim3(kernel.facts.grid)), to_text(to_dim3(kernel.facts.block)),
                    kernel.facts.shared_bytes));
  }
}

void LauncherWatch::see_streams(Device& device, const Action& launch) {
  SeenLaunch all;
  try {
    device.watch(launch, all);
  } catch (const CannotWatch&) {
    device.run(launch);
  }
  seen_.uses_main_stream = all.uses_main_stream;
  seen_.uses_default_stream = all.uses_default_stream;
}

void LauncherWatch::run(Device& device, const Action& launch) {
  --launches_left_;
  if (!is_launcher_) return see_streams(device, launch);
  seen_ = {};
  device.wait();
  try {
    device.watch(launch, seen_);
  } catch (const CannotWatch& refusal) {
    why_unseen_ = refusal.what();
    seen_.waits = seen_.uses_own_stream = true;
    device.run(launch);
  } catch (const CaseEnded& ended) {
    require_kernels_ran(device.limits(), &ended);
    throw;
  }
  require_kernels_ran(device.limits(), nullptr);
}

}  // namespace warpsweep
