#pragma once

#include <functional>
#include <utility>

namespace warpsweep {

// Calls a function, which must not throw, when it ends.
class Undo {
 public:
  Undo() = default;
  explicit Undo(std::function<void()> undo) : undo_(std::move(undo)) {}
  Undo(const Undo&) = delete;
  Undo& operator=(const Undo&) = delete;
  ~Undo() {
    if (undo_) undo_();
  }

 private:
  std::function<void()> undo_;
};

}  // namespace warpsweep
