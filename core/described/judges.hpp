// Telling the runner what is right for a described problem's results.
#pragma once

#include <deque>

#include "described/expected.hpp"
#include "described/host_check.hpp"
#include "described/provider.hpp"
#include "device/address_map.hpp"

namespace warpsweep {

// Declares each result's right answer or `check`, and how the result is compared. It holds what the runner calls back,
// so it must last as long as the problem.
class Judges {
 public:
  // `regions` has each buffer's. `launch` is the present case's, and is empty between cases.
  Judges(const DescribedProvider& provider, CaseValues values, const std::map<std::string, Region>& regions,
         const AddressMap& addresses, const std::optional<KernelLaunch>& launch);
  Judges(const Judges&) = delete;
  Judges& operator=(const Judges&) = delete;

  void declare(const ws_setup& setup);

 private:
  void declare_answer(const BufferDescription& buffer, const ws_setup& setup) const;
  void declare_comparing(const BufferDescription& buffer, const ws_setup& setup);
  void declare_check(const BufferDescription& owner, const ws_setup& setup);
  [[nodiscard]] const StatedTolerance& tolerance_of(const BufferDescription& buffer) const;
  [[nodiscard]] HostCopy work_out(const ElementCode& code, std::string_view only = {}) const;

  const DescribedProvider* provider_;
  CaseValues values_;
  const std::map<std::string, Region>* regions_;
  const AddressMap* addresses_;
  const std::optional<KernelLaunch>* launch_;
  std::deque<std::function<HostCopy()>> selections_;
  std::deque<Action> checks_;
};

// A ws_fill whose source is a Generator.
ws_status fill_from_generator(const void* generator, uint64_t first, uint64_t count, void* out, ws_reason* reason);

}  // namespace warpsweep
