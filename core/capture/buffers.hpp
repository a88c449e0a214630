// The buffers of a capture: a name, a type and a role for each piece of memory that the launch needs.
#pragma once

#include "capture/replay.hpp"
#include "spec/description.hpp"

namespace warpsweep::capture {

struct CapturedBuffer {
  using Role = BufferDescription::Role;

  std::string name;  // Empty if the signature gives none.
  Range range;       // What its files hold.
  Range own;         // What pointers may point into. The rest only keeps the alignment.
  Members members;
  Role role = Role::input;
  std::string symbol{};
  bool has_pointers = false;
  // An output that the launch writes only in part starts as poison. Where the written elements do not lie together,
  // `scattered` is a result with poison between them.
  Range written{};
  Allocation scattered{};
  std::optional<Spread> noise{};

  // Known once the program's own launch has run.
  std::string file{}, answer_file{};
  bool has_nan = false, is_unordered = false;

  [[nodiscard]] bool is_result() const { return role == Role::output || role == Role::inout; }
  [[nodiscard]] bool starts_as_poison() const { return role == Role::output && (written != range || scattered); }
  // The type that its files hold.
  [[nodiscard]] const ElementType& type() const {
    return members.types.size() == 1 ? *members.types.front() : *find_element_type("u8");
  }
};

// Launches again with each piece overwritten, since a result that was already there shows no change.
std::vector<CapturedBuffer> buffers_of(Replay& replay);

}  // namespace warpsweep::capture
