// A variant's library, loaded into this process.
#pragma once

#include <warpsweep/harness_abi.h>

#include <span>

#include "described/provider.hpp"

namespace warpsweep {

// Each object loads a copy of its own, so a launcher's statics start afresh, as they do in a new program. A launcher
// may well keep a workspace, or a tensor map of its first buffers, in one. The functions throw CaseEnded.
class LoadedCode {
 public:
  LoadedCode(const std::string& library, const ws_device& device);

  [[nodiscard]] std::span<const ws_library_variable> variables() const { return variables_; }
  // See ws_harness.
  void prepare(const ws_setup* setup, const std::vector<uint64_t>& words) const;
  void run(bool is_timed) const;
  void release() const;

 private:
  const ws_harness* harness_;
  std::span<const ws_library_variable> variables_;
};

// True once a new process is due: no copy is ever unloaded, and each holds a file open.
bool has_loaded_too_much_code();

}  // namespace warpsweep
