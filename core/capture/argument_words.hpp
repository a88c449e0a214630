// The words of a launch's arguments that may be pointers.
#pragma once

#include "capture/signature.hpp"

namespace warpsweep::capture {

struct ArgumentWord {
  size_t argument = 0;
  uint64_t offset = 0, value = 0;
  const Field* field = nullptr;
  std::string name{};       // For a buffer that it points to. May be empty.
  bool is_certain = false;  // It is a pointer by its type, or is a whole argument.
  uint64_t end_of = 0;      // If not 0, the word is the end of the array that starts at this address.

  // An address within the array that the word belongs to.
  [[nodiscard]] uint64_t inside() const { return end_of != 0 ? value - 1 : value; }
};

// A pointer to one array's end may equal a pointer to the next array's start. This says which pointers are taken for
// the end of the array that the pointer before them points into: those that their names call so, all that lie at an
// allocation's end, or none.
enum class Ends { by_name, by_place, none };

// In order, and without those of tensor maps.
std::vector<ArgumentWord> words_of_arguments(const PausedLaunch& paused, const Signature& signature,
                                             Ends ends = Ends::none);

}  // namespace warpsweep::capture
