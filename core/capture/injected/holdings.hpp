// What the program holds, as its calls to the driver show: memory, machine code, tensor maps and graphs.
#pragma once

#include <deque>
#include <mutex>

#include "capture/launch.hpp"
#include "gpu/profiler/launch_calls.hpp"

namespace warpsweep::capture {

// Any thread may call these functions.
class Holdings {
 public:
  // Call as CUPTI reports that a module is loaded, within the call that loads the module.
  void note_module(std::string_view cubin);
  // Call as each of the driver's calls returns.
  void note(const CUpti_CallbackData& call);

  // The function's module. Empty if its loading was not seen.
  std::string cubin_of(CUfunction function, const std::string& symbol);
  // `ordinal` is the launch's GPU.
  std::vector<ProgramAllocation> allocations(int ordinal);
  std::vector<PlacedMap> maps_in(const std::vector<std::string>& arguments);
  bool has_textures();
  bool is_recording_graph();

 private:
  struct Module {
    std::string cubin;
    CUmodule handle = nullptr;  // Null if the call that loaded the module did not tell.
  };
  struct Held {
    uint64_t bytes = 0;  // 0 if the driver must be asked.
    bool is_mapped = false;
  };

  void name_new_modules(const CUpti_CallbackData& call);
  void note_memory(std::string_view name, const void* parameters);
  void note_map(const cuTensorMapEncodeTiled_params& encoded);

  std::mutex mutex_;
  std::deque<Module> modules_;
  std::map<uint64_t, Held> held_;
  std::map<std::string, TensorMap> maps_;  // By their bytes, apart from the address.
  int recordings_ = 0;
  bool has_textures_ = false;
};

}  // namespace warpsweep::capture
