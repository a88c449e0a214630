// The source engine: it runs a plugin's kernels as the host's compiler built them, spread over the host's cores.
#pragma once

#include <deque>

#include "device/emulator/source/block_runner.hpp"

namespace warpsweep::emulator {

class SourceLaunches {
 public:
  // Adds its counts to the trace. Throws CaseEnded at a finding.
  void run(const ws_emulated_launch& launch, const GlobalMemory& memory, double most_seconds, Trace& trace);

  const Module& module_of(const void* function);
  std::vector<WrittenVariable> take_written_variables() { return variables_.take(); }

 private:
  WrittenVariables variables_;
  std::deque<Module> modules_;
  std::deque<BlockRunner> runners_;
};

}  // namespace warpsweep::emulator
