// A captured launch's arguments, as a `call` and its `structs` and `tensor_maps` give them.
#pragma once

#include <set>

#include "capture/buffers.hpp"
#include "draft/entries.hpp"

namespace warpsweep::capture {

// Hands out names that differ from each other, and from the words that a call reads in another way.
class Names {
 public:
  Names();
  // `wanted` if it is free, or else that with a number. `otherwise` stands in for an empty one, and is always numbered.
  std::string take(const std::string& wanted, const std::string& otherwise);

 private:
  std::set<std::string> taken_;  // In lower case.
};

struct ArgumentTexts {
  std::vector<std::string> arguments;
  DraftEntries structs, tensor_maps;
};

ArgumentTexts argument_texts(const PausedLaunch& paused, const Signature& signature,
                             const std::vector<ArgumentWord>& words, const std::vector<CapturedBuffer>& buffers);

// A number as a spec reads it back, bit for bit. Empty if a spec cannot say the number.
std::string exact_text(const ElementType& type, const void* number);

}  // namespace warpsweep::capture
