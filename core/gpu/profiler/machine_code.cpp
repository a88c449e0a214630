#include "gpu/profiler/machine_code.hpp"

#include <cupti_pcsampling.h>

#include <mutex>

#include "gpu/profiler/callbacks.hpp"
#include "gpu/profiler/cupti.hpp"

namespace warpsweep::cuda {
namespace {

// CUPTI's callback may add a cubin from any thread, until the process ends.
struct LoadedCubins {
  std::mutex mutex;
  std::map<uint32_t, std::string> by_checksum;
};
LoadedCubins& loaded_cubins() {
  static auto& cubins = *new LoadedCubins;
  return cubins;
}

void keep_cubin(CUpti_CallbackId /*event*/, const void* data) {
  const auto& module =
      *static_cast<const CUpti_ModuleResourceData*>(static_cast<const CUpti_ResourceData*>(data)->resourceDescriptor);
  quietly([&] {
    const uint64_t checksum =
        call_cupti("cuptiGetCubinCrc",
                   CUpti_GetCubinCrcParams{
                       .size = CUpti_GetCubinCrcParamsSize, .cubinSize = module.cubinSize, .cubin = module.pCubin})
            .cubinCrc;
    const std::scoped_lock lock(loaded_cubins().mutex);
    loaded_cubins().by_checksum.try_emplace(static_cast<uint32_t>(checksum), module.pCubin, module.cubinSize);
  });
}

}  // namespace

// With all of this domain's events enabled, CUPTI's sampling would take no kernel for the user's.
void keep_loaded_cubins() { listen_to(CUPTI_CB_DOMAIN_RESOURCE, keep_cubin, CUPTI_CBID_RESOURCE_MODULE_LOADED); }

const MachineCode::Function& MachineCode::read(const MachineInstruction& instruction) {
  const std::pair key{instruction.cubin, instruction.function};
  if (const auto known = functions_.find(key); known != functions_.end()) return known->second;
  const std::scoped_lock lock(loaded_cubins().mutex);
  const std::string& cubin = loaded_cubins().by_checksum[instruction.cubin];
  return functions_.emplace(key, Function{{cubin, key.second}, {cubin, key.second}}).first->second;
}

SourceLine MachineCode::line_of(const MachineInstruction& instruction) {
  return read(instruction).lines.line_at(instruction.offset).value_or(SourceLine{instruction.function, 0});
}

}  // namespace warpsweep::cuda
