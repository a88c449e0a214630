// From the kernels that a case launches to the recipes of their disturbed builds.
#pragma once

#include <list>

#include "build/builder.hpp"
#include "ptx/declarations.hpp"
#include "worker/recipes.hpp"

namespace warpsweep {

struct DisturbedCode {
  std::vector<Recipe> recipes{};
  // Why some or all of the kernels have no recipe, and whether the user could mend that.
  std::string why_not{};
  bool is_avoidable = false;
  bool has_closed_code = false;  // A kernel comes from a library outside the plugin, such as cuBLAS.
};

// Finds the PTX of a run's plugins and builds, and keeps what it has read. The run must outlive this object.
class CodeDisturber {
 public:
  explicit CodeDisturber(const Run& run) : run_(&run), recipes_(Recipes::of(run)) {}

  // The case has run on `device`, and launched these kernels.
  DisturbedCode code_for(const Case& which, const std::vector<LaunchedKernel>& kernels, const DeviceInfo& device);

 private:
  struct Binary {
    std::string bytes;
    std::vector<std::string> texts{};
    std::list<ptx::Declarations> modules{};  // They point into `texts`.
  };

  static Binary binary_of_triton(const std::vector<LaunchedKernel>& kernels);
  const Binary& binary_of(const Case& which, const DeviceInfo& device);

  const Run* run_;
  Recipes recipes_;
  std::optional<Builder> builder_;
  std::map<std::string, Binary> binaries_;  // By the plugin's file, or by its build's key.
};

}  // namespace warpsweep
