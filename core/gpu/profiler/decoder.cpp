#include "gpu/profiler/decoder.hpp"

#include <algorithm>
#include <array>
#include <cstring>

#include "gpu/profiler/line_table.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

constexpr uint64_t instruction_bytes = 16;

struct Opcodes {
  Work work;
  std::vector<uint64_t> numbers;
};

constexpr uint64_t special_function_opcode = 0x108;
constexpr uint64_t matrix_load_opcode = 0x3b;

Work work_of(uint64_t opcode) {
  static const std::vector<Opcodes> known{
      {Work::arithmetic, {0x20, 0x21, 0x23, 0x28, 0x29, 0x2b, 0x30, 0x31, 0x32}},  // FMUL to HMUL2.
      {Work::tensor, {0x37, 0x3c, 0x3f, 0x1c5, 0x1f0}},                 // IMMA, HMMA, DMMA, WARPGROUP, HGMMA.
      {Work::special, {0x104, 0x105, 0x106, special_function_opcode}},  // F2F, F2I, I2F, MUFU.
      {Work::load, {0x166, 0x180, 0x181}},                              // TLD, LD, LDG.
      {Work::store, {0x185, 0x186}},                                    // ST, STG.
      {Work::local, {0x183, 0x187}},                                    // LDL, STL.
      {Work::shared, {matrix_load_opcode, 0x184, 0x188}},               // LDSM, LDS, STS.
      {Work::shuffle, {0x189}},
      {Work::atomic, {0x18a, 0x18c, 0x18d, 0x18e, 0x1a3, 0x1a6, 0x1a8, 0x1a9}},  // ATOM, ATOMS, RED, ATOMG.
      {Work::async_copy, {0x11a, 0x1ae, 0x1af}},                                 // DEPBAR, LDGSTS, LDGDEPBAR.
      {Work::tensor_copy, {0x1b4, 0x1b5}},                                       // UTMALDG, UTMASTG.
      {Work::mbarrier, {0x1a7, 0x1b2}},                                          // SYNCS.
      {Work::barrier, {0x11d, 0x1c7}}};                                          // BAR, UCGABAR.
  const auto found = std::ranges::find_if(known, [&](const Opcodes& one) { return contains(one.numbers, opcode); });
  return found == known.end() ? Work::other : found->work;
}

// Whether a wait for such an instruction is the one that CUPTI calls `long_scoreboard`, or else `short_scoreboard`.
bool is_awaited_as(Work work, bool is_long) {
  if (work == Work::atomic || work == Work::mbarrier || work == Work::async_copy) return true;
  if (is_long) return work == Work::load || work == Work::store || work == Work::local || work == Work::tensor_copy;
  return work == Work::shared || work == Work::shuffle || work == Work::special || work == Work::reciprocal;
}

}  // namespace

DecodedFunction::DecodedFunction(const std::string& cubin, const std::string& function) {
  const std::string bytes = code_in(cubin, function);
  for (size_t at = 0; at + instruction_bytes <= bytes.size(); at += instruction_bytes) {
    std::array<uint64_t, 2> halves{};
    std::memcpy(halves.data(), &bytes[at], instruction_bytes);
    const auto field = [&](unsigned first, unsigned bits) {
      return (halves.at(first / 64) >> first % 64) % (1U << bits);
    };
    const uint64_t opcode = field(0, 9);
    Work work = work_of(opcode);
    if (opcode == special_function_opcode && (field(74, 4) == 4 || field(74, 4) == 6)) work = Work::reciprocal;
    const bool has_width =
        work == Work::load || work == Work::store || (work == Work::shared && opcode != matrix_load_opcode);
    // Scoreboard 7 stands for none.
    code_.push_back({work, halves[0], has_width && field(73, 3) < 6,
                     ((1U << field(110, 3)) | (1U << field(113, 3))) % 64, static_cast<unsigned>(field(116, 6))});
  }
}

Work DecodedFunction::work_at(uint64_t offset) const {
  return offset / instruction_bytes < code_.size() ? code_[offset / instruction_bytes].work : Work::other;
}

bool DecodedFunction::is_narrow_at(uint64_t offset) const {
  return offset / instruction_bytes < code_.size() && code_[offset / instruction_bytes].is_narrow;
}

// The search goes backwards, and on from the function's end, where it finds what a loop's last turn started.
std::optional<size_t> DecodedFunction::awaited_by(size_t index, bool is_long,
                                                  const std::function<uint64_t(uint64_t)>& runs_at) const {
  std::optional<size_t> seldom_run;
  for (size_t back = 1; back < code_.size(); ++back) {
    const size_t other = (index + code_.size() - back) % code_.size();
    if ((code_[other].raises & code_[index].awaits) == 0 || !is_awaited_as(code_[other].work, is_long)) continue;
    const uint64_t runs = runs_at(other * instruction_bytes);
    if (2 * runs >= runs_at(index * instruction_bytes)) return other;
    if (!seldom_run && runs > 0) seldom_run = other;
  }
  return seldom_run;
}

Blame DecodedFunction::blame(uint64_t offset, const std::string& reason,
                             const std::function<uint64_t(uint64_t)>& runs_at) const {
  const size_t index = offset / instruction_bytes;
  if (index >= code_.size()) return {offset, reason};
  const auto on = [&](size_t other) {
    return Blame{other * instruction_bytes, std::string(to_text(code_[other].work))};
  };
  // A warp that has run a barrier, or another wait of its own, stands at an instruction just after it.
  const auto just_run = [&](const std::vector<Work>& works) -> std::optional<size_t> {
    for (size_t back = 0; back <= std::min<size_t>(index, 4); ++back) {
      if (contains(works, code_[index - back].work)) return index - back;
    }
    return {};
  };
  const Work work = code_[index].work;
  if (reason == "long_scoreboard" || reason == "short_scoreboard") {
    const bool is_long = reason == "long_scoreboard";
    std::optional<size_t> cause = awaited_by(index, is_long, runs_at);
    if (!cause && is_long) cause = just_run({Work::async_copy, Work::mbarrier});
    // ptxas moves the first try of an mbarrier's loop ahead, under another line. The loop's own copy comes later.
    for (size_t later = cause.value_or(code_.size()); later < code_.size(); ++later) {
      if (code_[later].work == Work::mbarrier && code_[later].operands == code_[*cause].operands) cause = later;
    }
    return cause ? on(*cause) : Blame{offset, "unknown"};
  }
  if (reason == "barrier") {
    const std::optional<size_t> cause = just_run({Work::barrier, Work::tensor});
    return cause ? on(*cause) : Blame{offset, "unknown"};
  }
  if (reason == "mio_throttle" || reason == "lg_throttle" || reason == "tex_throttle") {
    if (work == Work::load || work == Work::store) return {offset, "lg_throttle"};
    return work == Work::other || work == Work::arithmetic ? Blame{offset, "unknown"} : on(index);
  }
  const bool is_for_tensor_cores = work == Work::tensor && (reason == "math_pipe_throttle" || reason == "wait");
  return is_for_tensor_cores ? on(index) : Blame{offset, reason};
}

}  // namespace warpsweep
