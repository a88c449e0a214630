// Runs single PTX instructions on a device, each thread with values of its own.
#pragma once

#include "device/device.hpp"
#include "ptx/syntax.hpp"

namespace warpsweep::test {

struct TriedInstruction {
  std::string opcode;
  ptx::Type result;
  std::vector<ptx::Type> operands{};
  std::optional<Tolerance> allowed_error{};
};

// The text is like that of data/instructions.txt.
std::vector<TriedInstruction> read_instructions(const std::string& text);

// Each instruction is a kernel, named by `kernel_name`.
std::string ptx_for(const std::vector<TriedInstruction>& instructions);
std::string kernel_name(size_t index);

// The bits of one thread's operands.
using OperandValues = std::array<uint64_t, 4>;
// Every pair of edge values for the first two operands, and then random ones. They are the same each time.
std::vector<OperandValues> values_for(const TriedInstruction& instruction);

// With nothing above the result's bits.
std::vector<uint64_t> run_instruction(Device& device, LoadedKernel& kernel, const TriedInstruction& instruction,
                                      const std::vector<OperandValues>& values);

// Bit for bit, or within the allowed error. Any NaN is as good as another.
bool is_same_result(const TriedInstruction& instruction, uint64_t a, uint64_t b);

// The results for `values_for`, as a line of data/h100_instructions.txt.
std::string results_line(const TriedInstruction& instruction, const std::vector<uint64_t>& results);
// As `is_same_result`, of two such lines.
bool are_same_results(const TriedInstruction& instruction, const std::string& line, const std::string& measured_line);

}  // namespace warpsweep::test
