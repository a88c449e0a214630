// What single PTX instructions give on the emulator: by the manual, by the host's own arithmetic, and beside a GPU.
#include "support/instructions.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cfenv>
#include <fstream>
#include <iostream>

#include "build/builder.hpp"
#include "build/source.hpp"
#include "support/emulator.hpp"
#include "support/program.hpp"
#include "system/host.hpp"
#include "worker/worker.hpp"

namespace warpsweep::test {
namespace {

class Instructions : public DeviceTest {
 protected:
  static std::vector<TriedInstruction> listed() {
    return read_instructions(read_file(installed("share/warpsweep/tests/data/instructions.txt")));
  }

  std::vector<uint64_t> emulated(const TriedInstruction& instruction, const std::vector<OperandValues>& values) {
    const std::unique_ptr<LoadedKernel> kernel = emulator->load({.ptx = ptx_for({instruction})}, kernel_name(0));
    return run_instruction(*emulator, *kernel, instruction, values);
  }

  static TriedInstruction listed(const std::string& opcode) {
    static const std::vector<TriedInstruction> all = listed();
    return all.at(static_cast<size_t>(std::ranges::find(all, opcode, &TriedInstruction::opcode) - all.begin()));
  }

  void expect_result(const std::string& opcode, const OperandValues& operands, uint64_t expected) {
    EXPECT_EQ(fmt::format("{:#x}", emulated(listed(opcode), {operands}).at(0)), fmt::format("{:#x}", expected))
        << fmt::format("{} of {:#x}", opcode, fmt::join(operands, ", "));
  }

  Build assembled(const std::vector<TriedInstruction>& instructions) {
    scratch.write("all.ptx", ptx_for(instructions));
    return Compiler()
        .compile({std::make_shared<Source>(gather_source(scratch.path(), {"all.ptx"}, {})), Target::cubin, "sm_90"})
        .build;
  }

  Device* emulator = &shared_emulator();
};

TEST_P(Instructions, EachListedOneGivesWhatAnH100Gave) {
  const std::vector<TriedInstruction> all = listed();
  Words measured = lines_of(read_file(installed("share/warpsweep/tests/data/h100_instructions.txt")));
  std::erase_if(measured, [](const std::string& line) { return line.starts_with('#'); });
  EXPECT_GT(all.size(), 900U);
  ASSERT_EQ(measured.size(), all.size());
  for (size_t i = 0; i < all.size(); ++i) {
    const std::string line = results_line(all[i], emulated(all[i], values_for(all[i])));
    EXPECT_TRUE(are_same_results(all[i], line, measured[i])) << all[i].opcode;
  }
}

TEST_P(Instructions, IntegersWrapSaturateAndShiftAsTheManualSays) {
  expect_result("mul.hi.s64", {UINT64_MAX, 2}, UINT64_MAX);
  expect_result("mul.hi.u64", {UINT64_MAX, 2}, 1);
  expect_result("mul.hi.s16", {0x8000, 0x7fff}, 0xc000);
  expect_result("mad.wide.s32", {0xffffffff, 3, 1}, 0xfffffffffffffffe);
  expect_result("mul24.hi.s32", {0x800000, 0x000200}, 0xffff0000);
  expect_result("add.sat.s32", {0x7fffffff, 1}, 0x7fffffff);
  expect_result("div.s32", {0x80000000, 0xffffffff}, 0x80000000);
  expect_result("rem.s32", {0xfffffff9, 2}, 0xffffffff);
  expect_result("max.relu.s16x2", {0xffff0003, 0xfffe0004}, 4);
  expect_result("dp4a.s32.u32", {0xff000002, 0xff000003, 1000}, 751);
  expect_result("shr.s16", {0x8000, 99}, 0xffff);
  expect_result("shl.b32", {1, 32}, 0);
  expect_result("shf.l.wrap.b32", {0x80000000, 1, 33}, 3);
  expect_result("shf.r.clamp.b32", {5, 7, 40}, 7);
  expect_result("bfe.s32", {0x00000f00, 8, 4}, 0xffffffff);
  expect_result("bfe.u32", {0xf0000000, 30, 8}, 3);
  expect_result("bfi.b32", {0xf, 0x12345678, 28, 8}, 0xf2345678);
  expect_result("bfind.s32", {0xfffffff0}, 3);
  expect_result("prmt.b32", {0x04830201, 0x08070605, 0xa274}, 0xff830805);
  expect_result("cvt.s32.s8", {0x180}, 0xffffff80);
  expect_result("cvt.sat.u8.s32", {0xffffffff}, 0);
  expect_result("cvt.pack.sat.u8.s32.b32", {300, 7, 0xabcd}, 0xabcdff07);
}

TEST_P(Instructions, RealsRoundSaturateAndFlushAsTheManualSays) {
  expect_result("add.rp.f32", {0x3f800000, 1}, 0x3f800001);
  expect_result("add.rp.ftz.f32", {0x3f800000, 1}, 0x3f800000);
  expect_result("add.rm.f32", {0x3f800000, 0xbf800000}, 0x80000000);
  expect_result("mul.rn.f32", {0x7f800000, 0}, 0x7fffffff);
  expect_result("mul.rn.sat.f32", {0x7f800000, 0}, 0);
  expect_result("fma.rn.f32", {0x3f800001, 0x3f800001, 0xbf800002}, 0x28800000);
  expect_result("fma.rn.bf16", {0x3f88, 0x3f88, 0x0080}, 0x3f91);  // A tie, but for an addend of 2^-126.
  expect_result("add.rn.f16x2", {0x7bff3c00, 0x4c001000}, 0x7c003c00);
  expect_result("min.f32", {0x7fc00000, 0x3f800000}, 0x3f800000);
  expect_result("min.NaN.f32", {0x7fc00000, 0x3f800000}, 0x7fffffff);
  expect_result("min.f32", {0, 0x80000000}, 0x80000000);
  expect_result("max.xorsign.abs.f32", {0xbf800000, 0x40000000}, 0xc0000000);
  expect_result("setp.ne.f32", {0x7fc00000, 0}, 0);
  expect_result("set.lt.f16x2.f16x2", {0x3c000000, 0x00003c00}, 0x00003c00);
  expect_result("cvt.rzi.s32.f32", {0x7f7fffff}, 0x7fffffff);
  expect_result("cvt.rzi.u32.f32", {0xbf800000}, 0);
  expect_result("cvt.rzi.s32.f32", {0x7fc00000}, 0);
  expect_result("cvt.rzi.s32.f64", {0x7ff8000000000000}, 0x80000000);
  expect_result("cvt.rni.s32.f32", {0x40200000}, 2);
  expect_result("cvt.rz.f16.f32", {0x7f7fffff}, 0x7bff);
  expect_result("cvt.rn.f16.f32", {0x33000001}, 1);
  expect_result("cvt.rn.f16x2.f32", {0x3f800000, 0x40000000}, 0x3c004000);
  expect_result("cvt.rna.tf32.f32", {0x3f801000}, 0x3f802000);
  expect_result("cvt.rn.satfinite.e4m3x2.f32", {0x7f800000, 0x7fc00000}, 0x7e7f);
  expect_result("cvt.rn.satfinite.e5m2x2.f32", {0xff800000, 0x3f800000}, 0xfb3c);
  expect_result("cvt.rn.f16x2.e4m3x2", {0x7e01}, 0x5f001800);
}

template <class To, class From>
uint64_t converted_by_host(uint64_t bits, int rounding) {
  From value{};
  std::memcpy(&value, &bits, sizeof value);
  const volatile From unknown = value;
  std::fesetround(rounding);
  const volatile To result = static_cast<To>(unknown);
  std::fesetround(FE_TONEAREST);
  const To copy = result;
  std::memcpy(&(bits = 0), &copy, sizeof copy);
  return bits;
}

TEST_P(Instructions, DirectedConversionsAreThoseOfTheHostsHardware) {
  const std::map<std::string, uint64_t (*)(uint64_t, int)> conversions{{"f32.f64", converted_by_host<float, double>},
                                                                       {"f32.s64", converted_by_host<float, int64_t>},
                                                                       {"f32.s32", converted_by_host<float, int32_t>},
                                                                       {"f64.s64", converted_by_host<double, int64_t>}};
  for (const auto& [name, rounding] :
       {std::pair{"rn", FE_TONEAREST}, {"rz", FE_TOWARDZERO}, {"rm", FE_DOWNWARD}, {"rp", FE_UPWARD}}) {
    for (const auto& [types, convert] : conversions) {
      const TriedInstruction instruction = listed(fmt::format("cvt.{}.{}", name, types));
      const std::vector<OperandValues> values = values_for(instruction);
      const std::vector<uint64_t> results = emulated(instruction, values);
      for (size_t i = 0; i < values.size(); ++i)
        ASSERT_TRUE(is_same_result(instruction, results[i], convert(values[i][0], rounding)))
            << instruction.opcode << " of " << values[i][0];
    }
  }
}

WARPSWEEP_ON_THE_EMULATOR(Instructions);

class InstructionsOnGpu : public Instructions {
 protected:
  // It names the first values of each that differs, and gives how many do.
  int count_differing(const std::vector<TriedInstruction>& all, const std::string& cubin) {
    const std::unique_ptr<Device> gpu = open_device({.timer = std::nullopt});
    std::ofstream kept(environment("WARPSWEEP_KEEP_INSTRUCTIONS"));
    int differing = 0;
    for (size_t i = 0; i < all.size(); ++i) {
      const std::vector<OperandValues> values = values_for(all[i]);
      const std::vector<uint64_t> measured = run_instruction(*gpu, *gpu->load({cubin}, kernel_name(i)), all[i], values);
      kept << results_line(all[i], measured) << '\n';
      const std::vector<uint64_t> ours = emulated(all[i], values);
      const auto [got, expected] =
          std::ranges::mismatch(ours, measured, [&](uint64_t a, uint64_t b) { return is_same_result(all[i], a, b); });
      if (got == ours.end()) continue;
      std::cerr << fmt::format("{} of {:#x}: {:#x}, and on the GPU {:#x}\n", all[i].opcode,
                               fmt::join(values[static_cast<size_t>(got - ours.begin())], ", "), *got, *expected);
      ++differing;
    }
    return differing;
  }
};

// CUDA starts in a child, so that later tests have the GPU to themselves.
TEST_P(InstructionsOnGpu, EachListedOneGivesWhatTheEmulatorDoes) {
  WARPSWEEP_NEED_NVCC();
  const std::vector<TriedInstruction> all = listed();
  const std::string cubin = assembled(all).binary;
  EXPECT_EXIT(_exit(std::min(count_differing(all, cubin), 1)), ::testing::ExitedWithCode(0), "");
}

WARPSWEEP_ON_A_GPU(InstructionsOnGpu);

}  // namespace
}  // namespace warpsweep::test
