// The source that --source names: its copy in the capture, and what the compiler knows of its kernel.
#pragma once

#include <filesystem>

#include "capture/spec_text.hpp"
#include "model/source.hpp"
#include "system/child.hpp"

namespace warpsweep::capture {

class KeptSource {
 public:
  // Starts compiling the file in the background. Throws a UserError for a missing file or a bad flag.
  KeptSource(std::filesystem::path file, const std::vector<std::string>& flags);

  // Both wait for the compiler. The cubin is built with -G, and is empty if the source does not give this kernel.
  std::string debug_cubin(const std::string& symbol);
  // Copies the source and its headers into the capture, and has the setting name them.
  void keep_in(const std::filesystem::path& folder, SpecSetting& setting);

 private:
  void wait();
  [[nodiscard]] Source gather() const;
  [[nodiscard]] std::string compile(const std::string& further_code) const;

  std::filesystem::path file_;
  std::vector<Text> flags_;
  std::optional<Child> compiler_;
  std::string debug_cubin_;
};

}  // namespace warpsweep::capture
