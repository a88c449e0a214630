// The memory, other than results, through which one launch could pass something to the next.
#pragma once

#include <vector>

#include "verify/fixture.hpp"

namespace warpsweep {

// Tracks a case's scratch and variables, so that each launch can start without the last launch's leftovers. Scratch
// that `prepare` left alone is *blank*: nothing may rely on its contents, so it is poisoned like an output.
// The rest of the scratch, and the plugin's __device__ variables, are *prepared*. Launches may do one of three things
// with the prepared memory, taken as a whole:
//  - Leave the memory as they found it.
//  - *Settle*: the first launch changes the memory, and the second changes nothing. What is left is then no more
//    than a trace of the inputs, so putting the memory back is safe.
//  - Keep changing the memory, as with a count of launches. The host may be counting too, so it cannot be put back.
class CarriedState {
 public:
  // Construct right after `prepare`, before any launch.
  CarriedState(Device& device, const Fixture& fixture);

  // A whole buffer, or what lies before or after the part that `prepare` wrote.
  struct Blank {
    const Buffer* buffer = nullptr;
    Region region;
  };
  [[nodiscard]] const std::vector<Blank>& blank_scratch() const { return blank_; }

  // Returns whether the launch changed any prepared memory. If so, call `note_second_launch` after the next launch.
  bool note_first_launch();
  void note_second_launch();
  [[nodiscard]] bool has_changed() const { return !changed_labels().empty(); }
  // Labels of the prepared memory that the first launch changed: "scratch `flags`", "the variable `total`".
  [[nodiscard]] std::vector<std::string> changed_labels() const;
  [[nodiscard]] uint64_t settled_bytes() const;

  void restore_if_settled() const;
  // Puts back the prepared memory that the first launch changed, even if it has not settled and doing so is unsafe.
  void restore() const;
  // Nudges the blank scratch, and the prepared words that the first launch changed and no later launch has.
  void nudge(bool upward, bool spares_flags) const;

  // Call at the end of a case. Puts settled variables back, and returns whether all are as the case found them.
  bool restore_variables();

 private:
  struct Prepared {
    std::string label;
    Region region;
    bool is_variable = false;
    Allocation before_any_launch;
    Allocation after_first_launch;     // Null if the first launch changed nothing.
    Allocation after_second_launch{};  // Null if the second launch changed nothing further.
  };

  // Null if there is no room for the copy.
  [[nodiscard]] Allocation copy_of(const Region& region) const;
  void watch(const std::string& label, const Region& region, bool is_variable);
  void add_scratch(const Buffer& buffer, std::optional<uint64_t> first_written);
  // Compares each of `prepared_` with `before_any_launch`, or if `with_latest` with any `after_first_launch`.
  [[nodiscard]] std::vector<Difference> compare_prepared(bool with_latest) const;

  Device* device_;
  std::vector<Blank> blank_;
  std::vector<Prepared> prepared_;
  bool is_settled_ = false;
};

}  // namespace warpsweep
