// What a plugin sets up for a problem, or for one case of the problem.
#pragma once

#include <warpsweep/abi.h>

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <vector>

#include "device/host_copy.hpp"
#include "store/run.hpp"
#include "verify/expectation.hpp"

namespace warpsweep {

// A plugin's function that looks at a finished launch, for a check or a metric.
struct Probe {
  ws_probe function = nullptr;
  void* closure = nullptr;
};

struct OwnCheck {
  const Buffer* checked = nullptr;
  Probe probe;
};

// The bytes that a reference variant left in each of a problem's outputs and inouts, in the buffers' order.
using ReferenceAnswers = std::vector<HostCopy>;

// The first contents of a fixture's buffers, and its right answers, each by its number in the fixture.
struct KeptProblem {
  std::map<size_t, KeptContents> buffers{}, answers{};
};

// Owns the buffers, expectations, checks and metrics that a plugin declares: in `setup` for a problem, or in `prepare`
// for a case. A case's expectations or checks of a buffer replace all of the problem's for that buffer.
class Fixture {
 public:
  // A case's fixture has the problem's fixture as `outer`. A problem's has null.
  Fixture(Device& device, const Run& run, const Problem& problem, const Alteration& alteration, const Fixture* outer,
          KeptProblem kept = {})
      : device_(&device),
        run_(&run),
        found_(run.benchmark_for(problem)),
        alteration_(alteration),
        outer_(outer),
        kept_(std::move(kept)) {}
  Fixture(const Fixture&) = delete;
  Fixture& operator=(const Fixture&) = delete;

  // The table of callbacks through which the plugin fills this fixture.
  ws_setup services(const ws_launch* launch);

  // Both functions are for a problem's fixture, once it is set up. `expect_answers` makes the reference's answers the
  // expectation of each result that has no check of its own, and of each part that was left to the reference.
  [[nodiscard]] ReferenceAnswers read_answers() const;
  void expect_answers(const ReferenceAnswers& answers);
  // Call once every right answer is known. The expectations are of no use before that. For a case's fixture, it does
  // nothing unless the problem's is sealed.
  void seal();
  // For another fixture of the same problem and seed. This fixture is of no use afterwards.
  KeptProblem give_up_contents();

  // True if the benchmark is described in the spec, with no C++. Advice must then name the spec's keys.
  [[nodiscard]] bool is_described() const { return found_.plugin->is_described; }

  // Each of these includes the outer fixture's entries, except those that this fixture has replaced.
  [[nodiscard]] std::vector<const Buffer*> buffers() const;
  // An expectation is not constant, since its default tolerance can widen.
  [[nodiscard]] std::vector<Expectation*> expectations() const;
  [[nodiscard]] std::vector<const OwnCheck*> checks() const;
  [[nodiscard]] std::map<std::string, Probe> metrics() const;
  [[nodiscard]] std::vector<DeviceVariable> variables() const;
  [[nodiscard]] std::vector<std::string> warnings() const;
  [[nodiscard]] bool has_wide_tolerance() const {
    return has_wide_tolerance_ || (outer_ != nullptr && outer_->has_wide_tolerance());
  }
  [[nodiscard]] ws_work work() const;
  // The benchmark's reason, if it opted out of checking.
  [[nodiscard]] std::optional<std::string> unverified() const;

  [[nodiscard]] bool judges(const Buffer& buffer) const {
    return judges_itself(buffer) || (outer_ != nullptr && outer_->judges(buffer));
  }

 private:
  void* add_buffer(const ws_buffer& buffer);
  void add_expectation(const ws_expectation& expectation);
  void add_expectation(const ws_expectation& expectation, const Generator& answer);
  void add_comparing(const ws_comparing& comparing);
  void select_elements();
  [[nodiscard]] const Comparing& comparing_of(const Buffer& buffer) const;
  void give_array(const std::string& name, ws_array& array);
  [[nodiscard]] std::vector<const Buffer*> results() const;
  void add_metric(const std::string& name, Probe probe);
  [[nodiscard]] const Buffer& result_at(const void* address) const;
  [[nodiscard]] bool judges_itself(const Buffer& buffer) const;

  Device* device_;
  const Run* run_;
  FoundBenchmark found_;
  Alteration alteration_;
  const Fixture* outer_;
  KeptProblem kept_;
  std::deque<Buffer> buffers_;
  std::vector<std::unique_ptr<Expectation>> expectations_;
  std::map<const Buffer*, ws_comparing> asked_comparings_;
  std::map<const Buffer*, Comparing> comparings_;
  std::vector<ws_expectation> left_to_reference_;
  std::vector<OwnCheck> checks_;
  std::map<std::string, Array> arrays_;
  std::map<std::string, Probe> metrics_;
  std::vector<DeviceVariable> variables_;
  std::vector<std::string> warnings_;
  std::optional<ws_work> work_;
  std::optional<std::string> unverified_;
  bool is_sealed_ = false, has_wide_tolerance_ = false;
};

}  // namespace warpsweep
