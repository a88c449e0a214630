// Loading the code that runs a case: a prebuilt plugin, a plugin built from its source, or a described benchmark.
#pragma once

#include "described/provider.hpp"
#include "registry/library.hpp"
#include "worker/recipes.hpp"

namespace warpsweep {

// Loads each case's code into this process on first use, and gives all three kinds one interface, the BoundCase.
class CodeLoader {
 public:
  // The device, the run and `returned` must outlive the loader. See DescribedProvider for `still_working`.
  CodeLoader(Device& device, const Run& run, ReturnedResults& returned, Action still_working)
      : device_(&device),
        run_(&run),
        returned_(&returned),
        still_working_(std::move(still_working)),
        recipes_(Recipes::of(run)) {}

  [[nodiscard]] const Recipes& recipes() const { return recipes_; }
  // Finds the case's code. Compiles a plugin that the build cache lacks, and throws CaseEnded if the build fails.
  // Only a described benchmark can have other contents, or do without its answers.
  BoundCase bind(const Case& which, const Alteration& alteration = {});
  // Names a __constant__ that the kernel of a described case reads and nothing fills. Empty for any other case.
  std::string unfilled_constant_of(const Case& which);
  // What in a described case's code may have made its result wrong. Empty if nothing stands out.
  std::string likely_cause_of(const Case& which);
  // Adds to a finished case's outcome what only its code can tell. A trial's outcome is not `is_stored`.
  void complete(const Case& which, bool is_stored, Outcome& outcome);
  // The GPU architectures that the case's plugin was built for, for a message. The case must have been bound.
  std::string built_for(const Case& which) { return library_for(which).built_for(); }
  // True once a new process is due: plugins cannot be unloaded, and a sweep over macros loads one per configuration.
  [[nodiscard]] bool holds_too_many() const;

 private:
  struct LoadedDescription {
    DescribedProvider provider;
    ws_benchmark table = provider.table();
  };

  const LoadedDescription& load(const Described& described, const Alteration& alteration);
  const Library& library_for(const Case& which);
  Builder& builder() { return builder_ ? *builder_ : builder_.emplace(); }

  Device* device_;
  const Run* run_;
  ReturnedResults* returned_;
  Action still_working_;
  Recipes recipes_;
  std::optional<Builder> builder_;
  std::map<std::string, Library> libraries_;  // By the plugin's file, or by its build's key.
  std::map<std::tuple<const Described*, std::optional<OtherContents>, bool, std::string>,
           std::unique_ptr<LoadedDescription>>
      described_;
};

}  // namespace warpsweep
