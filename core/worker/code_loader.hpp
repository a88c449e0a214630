// The code that runs a case, in this process: a plugin as it came or as the runner built it, or a described benchmark.
#pragma once

#include "described/provider.hpp"
#include "registry/library.hpp"
#include "worker/recipes.hpp"

namespace warpsweep {

class CodeLoader {
 public:
  // Both must outlive it.
  CodeLoader(Device& device, const Run& run) : device_(&device), run_(&run), recipes_(Recipes::of(run)) {}

  [[nodiscard]] const Recipes& recipes() const { return recipes_; }
  // It compiles what the cache lacks, and throws CaseEnded if that fails.
  BoundCase bind(const Case& which);
  // Of a plugin that has been bound, for a message.
  std::string built_for(const Case& which) { return library_for(which).built_for(); }
  // A plugin cannot be unloaded, and a sweep over macros has one for each configuration.
  [[nodiscard]] bool holds_too_many() const;

 private:
  struct LoadedDescription {
    DescribedProvider provider;
    ws_benchmark table = provider.table();
  };

  const Library& library_for(const Case& which);
  Builder& builder() { return builder_ ? *builder_ : builder_.emplace(); }

  Device* device_;
  const Run* run_;
  Recipes recipes_;
  std::optional<Builder> builder_;
  std::map<std::string, Library> libraries_;  // By their files, or their builds' keys.
  std::map<const Described*, std::unique_ptr<LoadedDescription>> described_;
};

}  // namespace warpsweep
