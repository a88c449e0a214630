#include "verify/launcher.hpp"

#include "registry/abi_support.hpp"

namespace warpsweep {
namespace {

Launcher& launcher_at(void* self) { return *static_cast<Launcher*>(self); }

}  // namespace

Launcher::Launcher(Device& device)
    : device_(&device),
      facts_{sizeof(ws_device),
             device.ordinal(),
             device.info().compute_capability,
             device.info().sms,
             device.info().l2_bytes,
             device.limits().shared_bytes_per_block,
             device.tracer() != nullptr ? device.tracer()->services() : nullptr} {}

ws_launch Launcher::quiet(const Shape& shape) {
  const auto narrow = [](uint64_t side) { return static_cast<uint32_t>(side); };
  return {.size = sizeof(ws_launch),
          .grid = {narrow(shape.grid.x), narrow(shape.grid.y), narrow(shape.grid.z)},
          .block = {narrow(shape.block.x), narrow(shape.block.y), narrow(shape.block.z)},
          .shared_bytes = shape.shared_bytes,
          .stream = device_->main_stream(),
          .device = &facts_,
          .self = this,
          .side_stream =
              [](void* self, uint32_t index, Stream* stream, ws_reason* reason) {
                return serve(reason, [&] { *stream = launcher_at(self).device_->side_stream(index); });
              },
          .order =
              [](void* self, Stream earlier, Stream later, ws_reason* reason) {
                return serve(reason, [&] { launcher_at(self).device_->order(earlier, later); });
              },
          .announce = nullptr,
          .mark = nullptr};
}

ws_launch Launcher::marked(const Shape& shape) {
  ws_launch launch = quiet(shape);
  launch.mark = [](void* self, Stream stream, const char* label, ws_reason* reason) {
    return serve(reason, [&] { launcher_at(self).device_->timer()->mark(stream, label); });
  };
  return launch;
}

ws_launch Launcher::announced(const Shape& shape) {
  ws_launch launch = quiet(shape);
  launch.announce = [](void* self, const ws_kernel* given, ws_reason* reason) {
    return serve(reason, [&] {
      Launcher& launcher = launcher_at(self);
      const ws_kernel kernel = read_sized(given);
      require_kernel_fits(kernel, launcher.device_->limits());
      if (!launcher.main_kernel_ || kernel.role > launcher.main_kernel_->role) launcher.main_kernel_ = kernel;
    });
  };
  return launch;
}

}  // namespace warpsweep
