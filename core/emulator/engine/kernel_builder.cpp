#include "emulator/engine/kernel_builder.hpp"

#include <set>

#include "emulator/instructions/tables.hpp"
#include "ptx/assembler.hpp"
#include "ptx/flow.hpp"

namespace warpsweep::emulator {
namespace {

// A call through a pointer may reach any function.
std::vector<std::string> callees_of(const Function& function, const Module& module) {
  std::vector<std::string> names;
  for (const Statement& statement : function.statements) {
    if (statement.name() != "call") continue;
    for (const Operand& operand : statement.operands) {
      if (operand.is_register()) return module.function_names();
      if (module.defines(operand.name)) names.push_back(operand.name);
    }
  }
  return names;
}

// Each function comes before its callers. A warp runs its earliest lanes first, so lanes in a call catch up.
std::vector<Function> functions_reached_from(const std::string& kernel, const Module& module) {
  struct Visit {
    Function function;
    std::vector<std::string> callees;
  };
  std::vector<Function> functions;
  std::vector<Visit> path;
  std::set<std::string> seen;
  const auto enter = [&](const std::string& name) {
    if (!seen.insert(name).second) return;
    Function function = module.read_function(name);
    std::vector<std::string> callees = callees_of(function, module);
    path.push_back({std::move(function), std::move(callees)});
  };
  for (enter(kernel); !path.empty();) {
    if (std::vector<std::string>& callees = path.back().callees; !callees.empty()) {
      const std::string next = std::move(callees.back());
      callees.pop_back();
      enter(next);
    } else {
      functions.push_back(std::move(path.back().function));
      path.pop_back();
    }
  }
  return functions;
}

void decode_statement(FunctionSymbols& symbols, const Statement& statement, std::optional<unsigned> merged_bytes) {
  Kernel& kernel = symbols.shared.kernel;
  const size_t first = kernel.instructions.size();
  Decoder decoder(symbols, statement, merged_bytes);
  const auto emit_skip = [&](const std::string& what) {
    kernel.instructions.resize(first);
    const Finding skip{lack_text(what), decoder.pc(), {}, Status::skipped};
    decoder.emit([skip](Warp&, LaneMask) { throw Finding(skip); });
  };
  try {
    decode_instruction(decoder);
  } catch (const Unsupported& what) {
    emit_skip(what.what());
  } catch (const SyntaxError&) {
    emit_skip("this form of the instruction `" + statement.opcode + "`");  // ptxas has accepted it.
  }
  kernel.lines.resize(kernel.instructions.size(), symbols.shared.loaded_module.line_of(statement));
}

void decode_function(KernelSymbols& shared, Function& function, Routine& routine, bool is_kernel) {
  fuse_multiply_adds(function);
  order_for_convergence(function);
  FunctionSymbols symbols(shared, function, routine, is_kernel);
  const std::map<size_t, unsigned> merged =
      merged_accesses(function, [&](const Operand& operand) -> std::optional<uint64_t> {
        const std::optional<Symbol> symbol = symbols.find(operand);
        if (!symbol || symbol->space != Space::shared) return {};
        return symbol->address + static_cast<uint64_t>(operand.value);
      });

  std::vector<Instruction>& instructions = shared.kernel.instructions;
  routine.entry = static_cast<CodeOffset>(instructions.size());
  std::vector<CodeOffset> pcs;  // Each statement's first instruction.
  for (size_t i = 0; i < function.statements.size(); ++i) {
    pcs.push_back(static_cast<CodeOffset>(instructions.size()));
    decode_statement(symbols, function.statements[i], merged.contains(i) ? std::optional(merged.at(i)) : std::nullopt);
  }
  const std::vector<bool> starts = block_starts(function);
  for (size_t i = 0; i < pcs.size(); ++i) instructions.at(pcs[i]).starts_block |= starts[i];
  for (size_t pc = routine.entry; pc < instructions.size(); ++pc) {
    if (instructions[pc].flow == Instruction::Flow::branch) instructions[pc].target = pcs.at(instructions[pc].target);
  }
}

// ptxas gives a kernel with setmaxnreg as many registers as __maxnreg__ or both launch bounds allow. With neither
// limit, ptxas ignores setmaxnreg.
std::optional<uint64_t> first_registers_of(const Function& kernel) {
  constexpr uint64_t sm_registers = 65536, thread_registers = 256, unit = 8;
  if (kernel.most_registers) return (*kernel.most_registers + 1) / unit * unit;
  if (!kernel.least_blocks_per_sm) return {};
  const uint64_t threads = std::max<uint64_t>(kernel.most_threads * *kernel.least_blocks_per_sm, 1);
  return std::min(sm_registers / threads / unit * unit, thread_registers);
}

}  // namespace

Kernel build_kernel(const LoadedModule& loaded_module, const std::string& name) {
  std::vector<Function> functions = functions_reached_from(name, loaded_module.module());
  const Function& entry = functions.back();
  Kernel kernel{.most_threads = entry.most_threads,
                .first_registers = first_registers_of(entry),
                .compute_capability = loaded_module.module().compute_capability()};
  if (const auto& sides = entry.cluster) kernel.cluster = {(*sides)[0], (*sides)[1], (*sides)[2]};
  KernelSymbols symbols(loaded_module, functions, kernel);
  for (const Function& function : functions) {
    kernel.routines.push_back({.pointer = loaded_module.address_of(function.name).value_or(0)});
  }
  for (size_t i = 0; i < functions.size(); ++i)
    decode_function(symbols, functions[i], kernel.routines[i], i + 1 == functions.size());
  kernel.is_tritons = std::ranges::any_of(kernel.lines, [](const SourceLine& at) { return at.file.ends_with(".py"); });
  return kernel;
}

}  // namespace warpsweep::emulator
