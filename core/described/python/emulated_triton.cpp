#include "described/python/emulated_triton.hpp"

#include <warpsweep/emulator_abi.h>

#include <nlohmann/json.hpp>

namespace warpsweep {
namespace {

// The memory behind a tensor, and its copy in the emulator.
struct StagedStorage {
  std::byte* on_host;
  Allocation memory;
  Region region;
};

StagedStorage stage(Device& device, const nlohmann::json& storage, const std::vector<CpuBuffer>& buffers) {
  constexpr uint64_t margin = 64 << 10;  // So that an overrun does not land in another tensor.
  auto* on_host = std::bit_cast<std::byte*>(storage.at("address").get<uintptr_t>());
  const uint64_t bytes = storage.at("bytes");
  Allocation memory = device.allocate(MemoryKind::device, bytes + 2 * margin);
  const Region region{memory.get() + margin, bytes};
  const auto buffer = std::ranges::find(buffers, on_host, &CpuBuffer::data);
  const std::string label = buffer != buffers.end() ? "`" + buffer->description->name + "`"
                                                    : "the tensor `" + storage.at("name").get<std::string>() + "`";
  device.tracer()->expose(region, label, storage.at("element_bytes"), BufferUse::writable);
  device.copy(region, on_host);
  return {on_host, std::move(memory), region};
}

}  // namespace

nlohmann::json EmulatedTriton::entry() {
  if (device_->tracer() == nullptr) return {};
  bool (*function)(EmulatedTriton*, const char*) = [](EmulatedTriton* self, const char* request) {
    try {
      self->launch(nlohmann::json::parse(request));
    } catch (...) {
      self->failure_ = std::current_exception();
    }
    return !self->failure_;
  };
  return {reinterpret_cast<uintptr_t>(function), reinterpret_cast<uintptr_t>(this)};
}

void EmulatedTriton::while_serving(const Action& python) {
  try {
    python();
  } catch (const CaseEnded&) {
    if (!failure_) throw;
  }
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

// Each of the request's `arguments` has its `bits`. For a pointer, those are an offset into its `storage`.
void EmulatedTriton::launch(const nlohmann::json& request) {
  static std::set<std::string> modules;  // The emulator knows a module by the address of its text.
  const std::string& ptx = *modules.insert(request.at("ptx")).first;
  const std::string name = request.at("name");
  std::vector<StagedStorage> storages;
  for (const nlohmann::json& storage : request.at("storages")) storages.push_back(stage(*device_, storage, *buffers_));
  std::deque<uint64_t> words;
  std::vector<const void*> arguments;
  for (const nlohmann::json& argument : request.at("arguments")) {
    const std::byte* base = argument.contains("storage") ? storages.at(argument.at("storage")).region.data : nullptr;
    arguments.push_back(&words.emplace_back(reinterpret_cast<uintptr_t>(base) + argument.at("bits").get<uint64_t>()));
  }
  const std::array<uint32_t, 3> grid = request.at("grid");
  const ws_ptx_launch launch{.size = sizeof launch,
                             .grid = {grid[0], grid[1], grid[2]},
                             .block = {request.at("threads"), 1, 1},
                             .shared_bytes = request.at("shared_bytes"),
                             .kernel = {ptx.data(), ptx.size(), name.c_str()},
                             .stream = device_->main_stream(),
                             .arguments = arguments.data()};
  // The emulator keeps a failure whole, and throws it in place of this one when the action ends.
  const ws_emulator& emulator = *device_->tracer()->services();
  if (emulator.launch_ptx(emulator.self, &launch) != WS_OK) throw CaseEnded(Status::failed, "the launch failed");
  for (const StagedStorage& storage : storages) device_->read(storage.on_host, storage.region);
}

}  // namespace warpsweep
