#include "emulator/findings/finding.hpp"

#include <fmt/format.h>

#include <filesystem>

namespace warpsweep::emulator {

std::string SourceLine::text() const {
  return fmt::format("{}:{}", std::filesystem::path(file).filename().string(), line);
}

std::string Finding::text(const LineFinder& line_of) const {
  return line_of(pc).text() + ": " + message + (other_pc ? " " + line_of(*other_pc).text() : "");
}

const char* access_text(AccessKind kind) {
  return std::array{"a read", "a write", "an atomic"}.at(static_cast<size_t>(kind));
}

std::string misaligned_text(AccessKind kind, uint64_t bytes, uint64_t address) {
  return fmt::format("{} of {} bytes is misaligned: its address is {} past a multiple of {}", access_text(kind), bytes,
                     address % bytes, bytes);
}

std::string shared_overrun_text(AccessKind kind, int64_t offset, uint64_t array_bytes, bool is_dynamic) {
  if (offset < 0) return fmt::format("{} {} bytes before the start of a shared array", access_text(kind), -offset);
  return fmt::format("{} past the end of {}, at byte {} of {}", access_text(kind),
                     is_dynamic ? "the dynamic shared memory" : "a shared array", offset, array_bytes);
}

const char* note_text(NoteKind kind) {
  return std::array{
      "several threads store the same value in one element of shared memory, with nothing to order them",
      "only a shuffle or a vote, where CUDA asks for __syncwarp(), orders this access to shared memory "
      "after the one at",
      "whole warps meet at different barriers, which CUDA does not promise to match: here, and at",
      "a thread reads shared memory that nothing has written yet",
      "a block ends while this bulk store may still be reading its shared memory; cp.async.bulk.wait_group.read is "
      "missing",
      "sums are used before their wgmma.wait_group, so ptxas must make each wgmma wait at once; that wgmma is at"}
      .at(static_cast<size_t>(kind));
}

std::string left_out_of_mask_text(unsigned thread) {
  return fmt::format("thread {} makes a *_sync call whose mask leaves it out", thread);
}

std::string stranded_text(unsigned thread) {
  return fmt::format(
      "thread {} waits in a *_sync call for a lane of its mask that never makes a call of the same kind and mask",
      thread);
}

std::string divergent_barrier_text(unsigned thread, unsigned other_thread) {
  return fmt::format("a divergent barrier: thread {} waits here, and thread {} at", thread, other_thread);
}

}  // namespace warpsweep::emulator
