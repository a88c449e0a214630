// A bug that the emulator has found in a kernel, or another reason to stop the kernel.
#pragma once

#include <functional>
#include <optional>
#include <string>

#include "model/record.hpp"
#include "ptx/syntax.hpp"

namespace warpsweep::emulator {

using namespace ptx;

constexpr unsigned warp_size = 32;
constexpr unsigned warpgroup_warps = 4;
constexpr unsigned most_block_threads = 1024;
constexpr unsigned most_cluster_blocks = 16;
constexpr uint64_t most_shared_bytes = 227 << 10;
constexpr uint64_t reserved_shared_bytes = 1 << 10;  // CUDA's own part of each block's shared memory.

constexpr unsigned warpgroups_for(unsigned warps) { return (warps + warpgroup_warps - 1) / warpgroup_warps; }

// An index into a kernel's decoded instructions. A LineFinder gives the instruction's source line.
using CodeOffset = uint32_t;

struct SourceLine {
  std::string file;
  int line = 0, column = 0;

  // "blur.cu:12".
  [[nodiscard]] std::string text() const;
};
using LineFinder = std::function<SourceLine(CodeOffset)>;

// Thrown to stop a kernel. With `other_pc`, `message` must end so that a second source line can follow, as after "at".
struct Finding {
  std::string message;
  CodeOffset pc = 0;
  std::optional<CodeOffset> other_pc{};
  Status status = Status::wrong;
  EndCause cause = EndCause::other_finding;

  [[nodiscard]] std::string text(const LineFinder& line_of) const;
};

// An access outside every buffer, or every shared array.
inline Finding stray_finding(std::string message, CodeOffset pc, EndCause cause = EndCause::stray_access) {
  return {.message = std::move(message), .pc = pc, .cause = cause};
}

// The findings that do not stop a kernel.
enum class NoteKind : uint8_t {
  same_value,
  shuffle_as_barrier,
  two_barriers,
  unwritten_read,
  exit_before_store,
  use_before_wait
};
// Names no thread, so that a note is the same whichever block makes it first.
const char* note_text(NoteKind kind);

// "a read", "a write" or "an atomic".
const char* access_text(AccessKind kind);

// The messages of findings other than races.
std::string misaligned_text(AccessKind kind, uint64_t bytes, uint64_t address);
std::string shared_overrun_text(AccessKind kind, int64_t offset, uint64_t array_bytes, bool is_dynamic);
std::string left_out_of_mask_text(unsigned thread);
std::string stranded_text(unsigned thread);
std::string divergent_barrier_text(unsigned thread, unsigned other_thread);

}  // namespace warpsweep::emulator
