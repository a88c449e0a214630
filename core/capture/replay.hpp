// The paused launch, run again on copies of the program's memory, where it can do the program no harm.
#pragma once

#include "capture/reach.hpp"
#include "device/address_map.hpp"
#include "model/audit.hpp"

namespace warpsweep::capture {

// A part of an extent that has memory of its own in a replay, and so may become a buffer.
struct Piece {
  Range range;
  const Extent* extent = nullptr;

  // With the bytes before the piece that keep its alignment.
  [[nodiscard]] Range padded() const {
    return {std::max(range.begin / buffer_alignment * buffer_alignment, extent->range.begin), range.end};
  }
};

// Replaces a range's first contents by one word, repeated.
struct Fill {
  Range range;
  uint64_t word = 0;
};

// Zeros are safe as indexes, but hide that zeros are read or written. Ones are nearly as safe, but are no change to a
// real. The last is large in every type, so it is tried only on memory that the others have shown to be unread.
constexpr uint64_t poison_word = 0x7b7b7b7b7b7b7b7b;
inline constexpr std::array<uint64_t, 3> probing_words{0, 1, poison_word};

enum class LaunchEnd { ran, refused, fatal };

// Runs a launch that may trap or hang. `key` tells the launch from every other.
using Risk = std::function<LaunchEnd(const std::string& key, const Action& launch)>;

// All ranges are the program's addresses, and lie within one piece unless a function says otherwise.
class Replay {
 public:
  // Copies the extents to the device, and makes each one piece.
  Replay(Device& device, const PausedLaunch& paused, std::vector<ArgumentWord> words, LoadedKernel& kernel,
         std::vector<Extent> extents, PausedProgram& program, Risk risk);

  [[nodiscard]] Device& device() const { return *device_; }
  [[nodiscard]] const PausedLaunch& paused() const { return *paused_; }
  [[nodiscard]] std::vector<Extent>& extents() { return extents_; }
  [[nodiscard]] const std::vector<Piece>& pieces() const { return pieces_; }
  [[nodiscard]] double launch_seconds() const { return launch_seconds_; }

  // With a fence, each piece that is less than its extent lies against an unmapped page.
  void lay_out(std::vector<Piece> pieces, Fence fence);
  LaunchEnd launch(const Fill& fill = {}, std::optional<Dim3> block = {});

  // What the last launch left; what a launch starts from; and what a launch should leave.
  [[nodiscard]] Region result(const Range& range) const;
  [[nodiscard]] Region start(const Range& range) const;
  [[nodiscard]] Region expected(const Range& range) const;
  // The program's own bytes before the launch, and those that the first replay left, with the program's pointers. The
  // range need only lie within an extent.
  [[nodiscard]] Region first(const Range& range) const;
  [[nodiscard]] Region answer(const Range& range) const;
  [[nodiscard]] std::string read(const Region& region) const { return read_bytes(*device_, region); }

  // Takes what the last launch left in the extent as its answer. Call `lay_out` afterwards.
  void keep_answer(const Extent& extent);
  // The part of a result that holds pointers into the pieces.
  [[nodiscard]] Range pointers_in_result(const Range& range) const;
  // The part of the range in which the result differs from `other`, or else from the repeated word.
  [[nodiscard]] Range difference(const Range& range, const Region& other) const;
  [[nodiscard]] Range difference(const Fill& fill) const;

 private:
  struct Copies {
    Allocation first, answer;
  };
  struct Placed {
    Allocation memory;
    std::byte* data = nullptr;       // Of the padded piece.
    Allocation start{}, expected{};  // Null unless the piece holds pointers.
  };

  [[nodiscard]] size_t piece_at(uint64_t address) const;
  [[nodiscard]] size_t extent_at(uint64_t address) const;
  [[nodiscard]] Placed place(const Piece& piece, Fence fence) const;
  [[nodiscard]] Allocation moved_copy(const Region& from, const Range& range, const Extent& extent,
                                      const AddressMap& map) const;
  [[nodiscard]] Region pattern(const Fill& fill, const Range& part) const;
  void set_arguments();

  Device* device_;
  const PausedLaunch* paused_;
  std::vector<ArgumentWord> words_;
  LoadedKernel* kernel_;
  Risk risk_;
  std::vector<Extent> extents_;
  std::vector<Copies> copies_;                       // One for each extent.
  mutable std::map<uint64_t, Allocation> patterns_;  // By the word.
  std::vector<Piece> pieces_;
  Fence fence_ = Fence::none;
  std::vector<Placed> placed_;  // One for each piece.
  AddressMap to_replay_, to_program_;
  KernelLaunch launch_;
  std::string layout_key_;
  double launch_seconds_ = HUGE_VAL;
};

}  // namespace warpsweep::capture
