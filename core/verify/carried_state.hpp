// The memory, other than results, through which one launch could pass something to the next.
#pragma once

#include <vector>

#include "verify/fixture.hpp"

namespace warpsweep {

// Scratch that `prepare` left alone is *blank*: nothing may rely on what it holds, so it is poisoned like an output.
// The rest of the scratch, and the plugin's __device__ variables, are *prepared*. Launches may do one of three things
// with those, taken together:
//  - Leave them as they found them.
//  - *Settle*: the first launch changes them, and the second leaves them the same. What is left is then no more than
//    a trace of the inputs, so putting them back is safe.
//  - Keep changing them, as with a count of launches. The host may be counting too, so they cannot be put back.
class CarriedState {
 public:
  // Call it right after `prepare`.
  CarriedState(Device& device, const Fixture& fixture);

  // A whole buffer, or what lies before or after the part that `prepare` wrote.
  struct Blank {
    const Buffer* buffer = nullptr;
    Region region;
  };
  [[nodiscard]] const std::vector<Blank>& blank_scratch() const { return blank_; }

  // Returns whether the launch changed anything that is prepared. If so, note the second too.
  bool note_first_launch();
  void note_second_launch();
  [[nodiscard]] bool has_changed() const { return !changed_labels().empty(); }
  // Of what the first launch changed: "scratch `flags`", "the variable `total`".
  [[nodiscard]] std::vector<std::string> changed_labels() const;
  [[nodiscard]] uint64_t settled_bytes() const;

  void restore_if_settled() const;
  // Whether or not that is safe.
  void restore() const;
  // Nudges the blank scratch, and those prepared words that the first launch changed and no other has.
  void nudge(bool upward, bool spares_flags) const;

  // At the end of a case. Returns whether the variables are now as the case found them.
  bool restore_variables();

 private:
  struct Prepared {
    std::string label;
    Region region;
    bool is_variable = false;
    Allocation before_any_launch;
    Allocation after_first_launch;     // Null if that changed nothing.
    Allocation after_second_launch{};  // Null if that changed nothing further.
  };

  // Null if there is no room for it.
  [[nodiscard]] Allocation copy_of(const Region& region) const;
  void watch(const std::string& label, const Region& region, bool is_variable);
  void add_scratch(const Buffer& buffer, std::optional<uint64_t> first_written);
  // Each of `prepared_` against its first copy, or its latest.
  [[nodiscard]] std::vector<Difference> compare_prepared(bool with_latest) const;

  Device* device_;
  std::vector<Blank> blank_;
  std::vector<Prepared> prepared_;
  bool is_settled_ = false;
};

}  // namespace warpsweep
