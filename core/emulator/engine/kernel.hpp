// A kernel and the functions that it calls, decoded so that a warp can run them.
#pragma once

#include <functional>

#include "emulator/engine/registers.hpp"
#include "emulator/engine/special_registers.hpp"
#include "ptx/syntax.hpp"

namespace warpsweep::emulator {

class Warp;

// Does an instruction's work for the given lanes. Throws a Finding at a bug.
using Handler = std::function<void(Warp&, LaneMask)>;

struct Instruction {
  enum class Flow : uint8_t {
    next,
    branch,     // Jumps to `target`, and has no handler.
    control,    // The handler may send lanes elsewhere, or make them wait.
    collective  // The handler runs when all of `members` have come, each lane with its `offered` value.
  };
  // How a value that CUDA leaves undefined gets from the inputs to the outputs.
  enum class Spread : uint8_t { from_any_input, from_selected_input, by_handler };

  Handler run;
  Flow flow = Flow::next;
  Spread spread = Spread::from_any_input;
  bool starts_block = false, has_guard = false, is_guard_negated = false;
  bool is_move = false, is_product = false, is_async_copy = false;  // A product is a wgmma.
  Slot guard{}, members{}, offered{};
  uint64_t collective = 0;  // Only collectives with the same number meet.
  CodeOffset target = 0;
  std::vector<Slot> inputs{}, outputs{};
};

// What a call needs to know about a function.
struct Routine {
  // A variable in the function's frame, in local memory. A slot holds the variable's address while the function runs.
  struct FrameVariable {
    Slot address;
    uint64_t offset = 0, bytes = 0;
  };

  uint64_t pointer = 0;  // The value of a pointer to the function.
  CodeOffset entry = 0;
  uint64_t frame_bytes = 0;
  std::vector<FrameVariable> variables, parameters, results;  // `variables` includes the other two.
  std::vector<Slot> slots;                                    // What a recursive call must save.
};

// An instruction that reaches memory, and whose requests are counted.
struct AccessSite {
  CodeOffset pc = 0;
  AccessKind kind = AccessKind::load;
  bool is_estimate = false;  // The GPU's machine code may make other requests.
  SharedPath path = SharedPath::plain;
};

// A decoded kernel, shared by all warps of a launch. It also holds the arguments, so it serves one launch at a time.
struct Kernel {
  struct Parameter {
    uint64_t offset = 0, bytes = 0;
  };

  struct SharedArray {
    uint32_t address = 0;
    uint64_t bytes = 0;
  };

  std::vector<Instruction> instructions;
  std::vector<SourceLine> lines;  // One for each instruction.
  std::vector<Routine> routines;  // The kernel's own routine is last.
  std::vector<AccessSite> sites;

  uint32_t rows = 0;  // How many rows a warp's Registers need.
  std::vector<std::pair<Slot, uint64_t>> constants;
  std::vector<std::pair<Slot, SpecialRegister>> special_registers;

  std::vector<Parameter> parameters;
  std::vector<std::byte> arguments;  // The argument bytes of the running launch.

  std::vector<SharedArray> shared_arrays{};  // The dynamic array is first, and a launch gives its size.
  uint64_t static_shared_bytes = 0;          // Without the part that CUDA reserves.
  uint64_t smallest_shared_access = 16;
  uint64_t most_threads = 0;
  std::optional<uint64_t> first_registers{};  // Each thread's registers at entry. If empty, setmaxnreg does nothing.
  std::optional<Dim3> cluster{};
  uint32_t compute_capability = 0;
  bool is_tritons = false;  // Triton, not the kernel's author, chose the threads' work and the use of shared memory.
  bool lets_next_start = false;  // The kernel has a griddepcontrol.launch_dependents.
  uint64_t launches = 0;
};

}  // namespace warpsweep::emulator
