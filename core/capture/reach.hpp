// The program's memory that a launch can reach: through its arguments, its variables, and the pointers held in those.
#pragma once

#include "binary/object_file.hpp"
#include "capture/argument_words.hpp"
#include "capture/spread.hpp"
#include "device/device.hpp"

namespace warpsweep::capture {

// The memory from where one pointer points up to where the next does, or that which lies before the first.
struct Stretch {
  Range range;
  bool is_pointed_to = false;
  bool is_argument = false;  // A parameter points here for certain, and not some word that only looks like a pointer.
  bool is_const = false;     // Every pointer that points here says so.
  std::string name{};
  const Type* type = nullptr;
  const ElementType* mapped_type = nullptr;  // What a tensor map says that the stretch holds.
  uint64_t distances = 0;                    // The bits of the distances from its start to the other pointers into it.
  uint64_t least_end = 0;                    // The launch is taken to need all that lies before this address.
  Range pointers{};                          // The part that holds pointers, before the launch or after.

  // What the first replays show.
  Range changed{};
  std::optional<Members> members{};  // Set if the launch changes the stretch.
  std::optional<Spread> noise{};     // Set if the result differs from launch to launch.
};

// An allocation, a variable, or the part of a large allocation that lies near its pointers.
struct Extent {
  Range range;
  bool is_block = false;  // It may be an allocator's block of many arrays, and not one array.
  std::optional<VariableSymbol> variable{};
  bool is_as_loaded = false;  // A variable that still has the contents with which its module was loaded.
  std::vector<Stretch> stretches{};
};

// Nothing tells for certain how far a pointer reaches, or whether a word is a pointer. A reading is one guess.
struct Reading {
  uint64_t reach = UINT64_MAX / 4;  // The bytes that are taken beyond each pointer into a large allocation.
  bool follows_held_pointers = true;
  Ends ends = Ends::by_name;
};

// Returns the extents by address. `variables` have no stretches yet.
std::vector<Extent> find_reach(const PausedLaunch& paused, const Signature& signature,
                               const std::vector<ArgumentWord>& words, const std::vector<Extent>& variables,
                               PausedProgram& program, const Reading& reading);

// The variables of the kernel's module, but for the compiler's own, and for those that the loader gives addresses.
std::vector<Extent> variables_of(const PausedLaunch& paused, PausedProgram& program);

}  // namespace warpsweep::capture
