#include "emulator/ptx_kernels.hpp"

#include <fmt/format.h>

namespace warpsweep::emulator {
namespace {

// NVIDIA's tools have already accepted the PTX, so a failure to read it is a gap in the emulator, and skips the case.
template <class Body>
decltype(auto) skipping_what_it_lacks(const Body& body) {
  try {
    return body();
  } catch (const Unsupported& what) {
    throw CaseEnded(Status::skipped, lack_text(what.what()));
  } catch (const SyntaxError& error) {
    throw CaseEnded(Status::skipped,
                    lack_text(std::string("a form of PTX that it does not know, at its ") + error.what()));
  }
}

ws_kernel facts_of(const Kernel& kernel, const PtxLaunch& launch) {
  const auto narrow = [](uint64_t side) { return static_cast<uint32_t>(side); };
  return {.size = sizeof(ws_kernel),
          .role = WS_SWEPT_KERNEL,
          .grid = {narrow(launch.grid.x), narrow(launch.grid.y), narrow(launch.grid.z)},
          .block = {narrow(launch.block.x), narrow(launch.block.y), narrow(launch.block.z)},
          .max_threads = narrow(kernel.most_threads),
          .shared_bytes = kernel.static_shared_bytes + launch.shared_bytes,
          .blocks_per_sm = blocks_per_sm(kernel, static_cast<uint64_t>(launch.block.volume()), launch.shared_bytes)};
}

class PtxKernel final : public LoadedKernel {
 public:
  PtxKernel(Emulator& emulator, const DeviceCode& code, const std::string& symbol)
      : emulator_(&emulator), module_(code.ptx, code.ptx_file, emulator.memory()), kernel_(&module_.kernel(symbol)) {}
  ~PtxKernel() override { emulator_->history().forget(); }

  std::optional<Region> variable(const std::string& symbol) override { return module_.variable(symbol); }
  ws_kernel facts(const KernelLaunch& launch) override {
    return facts_of(*kernel_, {launch.grid, launch.block, launch.shared_bytes});
  }
  void require_groups_fit(const KernelLaunch& launch, uint64_t blocks_per_sm) override {
    require_cooperative_grid_fits(launch, blocks_per_sm * emulated_sms);
  }

  void queue(const KernelLaunch& launch, Stream stream) override {
    std::vector<const void*> arguments;
    arguments.reserve(launch.arguments.size());
    for (const std::string& bytes : launch.arguments) arguments.push_back(bytes.data());
    const PtxLaunch ptx_launch{launch.grid, launch.block,     launch.shared_bytes, launch.is_cooperative,
                               stream,      arguments.data(), launch.cluster};
    // The emulator keeps the failure whole, and throws it in place of this one when the action ends.
    if (!emulator_->keeping_failure([&] { emulator_->run(*kernel_, ptx_launch); }))
      throw CaseEnded(Status::failed, "the launch failed");
  }

 private:
  Emulator* emulator_;
  LoadedModule module_;
  Kernel* kernel_;
};

Emulator& emulator_of(void* self) { return *static_cast<Emulator*>(self); }

template <class Body>
ws_status serve_plugin(void* self, const Body& body) {
  Emulator& emulator = emulator_of(self);
  return emulator.keeping_failure([&] { skipping_what_it_lacks([&] { body(emulator); }); }) ? WS_OK : WS_FAILED;
}

Kernel& kernel_of(Emulator& emulator, const ws_ptx_launch& launch) {
  return emulator.module_of({launch.kernel.ptx, launch.kernel.ptx_bytes}).kernel(launch.kernel.name);
}

// A plugin of release 0.2 has no fields after `arguments`.
PtxLaunch launch_of(const ws_ptx_launch& sized) {
  ws_ptx_launch given{};
  std::memcpy(&given, &sized, std::min<size_t>(sized.size, sizeof given));
  const Dim3 cluster{given.cluster[0], given.cluster[1], given.cluster[2]};
  return {{given.grid[0], given.grid[1], given.grid[2]},
          {given.block[0], given.block[1], given.block[2]},
          given.shared_bytes,
          given.is_cooperative != 0,
          given.stream,
          given.arguments,
          cluster.volume() > 0 ? std::optional(cluster) : std::nullopt,
          given.starts_early != 0};
}

}  // namespace

std::unique_ptr<LoadedKernel> load_ptx_kernel(Emulator& emulator, const DeviceCode& code, const std::string& symbol) {
  if (code.ptx.empty())
    throw CaseEnded(Status::skipped, "GPU only: the kernel is machine code, with no PTX", EndCause::gpu_only);
  return skipping_what_it_lacks([&] { return std::make_unique<PtxKernel>(emulator, code, symbol); });
}

ws_emulator plugin_services(Emulator& owner) {
  ws_emulator table{.size = sizeof table, .self = &owner};
  table.allocate = [](void* self, uint64_t bytes) {
    return emulator_of(self).allocate_for_plugin(bytes, MemoryKind::pinned);
  };
  table.release = [](void* self, void* data) { emulator_of(self).release_for_plugin(data); };
  table.launch_ptx = [](void* self, const ws_ptx_launch* launch) {
    return serve_plugin(self, [&](Emulator& emulator) {
      Kernel& kernel = kernel_of(emulator, *launch);
      emulator.run(kernel, launch_of(*launch), {launch->kernel.name, facts_of(kernel, launch_of(*launch))});
    });
  };
  table.kernel_facts = [](void* self, const ws_ptx_launch* launch, ws_kernel* facts) {
    return serve_plugin(self, [&](Emulator& emulator) {
      const ws_kernel all = facts_of(kernel_of(emulator, *launch), launch_of(*launch));
      std::memcpy(facts, &all, std::min<size_t>(facts->size, sizeof all));
    });
  };
  table.find_variable = [](void* self, const ws_ptx_symbol* symbol) {
    std::optional<Region> found;
    serve_plugin(self, [&](Emulator& emulator) {
      found = emulator.module_of({symbol->ptx, symbol->ptx_bytes}).variable(symbol->name);
    });
    return found ? static_cast<void*>(found->data) : nullptr;
  };
  table.allocate_on_device = [](void* self, uint64_t bytes) {
    return emulator_of(self).allocate_for_plugin(bytes, MemoryKind::device);
  };
  table.memory_space = [](void* self, const void* address) -> uint32_t {
    const MemoryKind space = emulator_of(self).memory().space_at(reinterpret_cast<uintptr_t>(address));
    return space == MemoryKind::device   ? WS_DEVICE_MEMORY
           : space == MemoryKind::pinned ? WS_PINNED_MEMORY
                                         : WS_PAGEABLE_MEMORY;
  };
  table.with_device_memory = [](void* self, void (*work)(void*), void* argument) {
    const Undo lowered = emulator_of(self).guard().lower();
    emulator_of(self).keeping_failure([&] { work(argument); });
  };
  table.order = [](void* self, const void* earlier, const void* later) {
    emulator_of(self).history().order(earlier, later);
  };
  table.refuse = [](void* self, const char* what) { serve_plugin(self, [&](Emulator&) { throw Unsupported(what); }); };
  return table;
}

}  // namespace warpsweep::emulator
