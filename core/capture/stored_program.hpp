// A paused program's memory, kept in files, so that the launch can be examined after the program has ended.
#pragma once

#include <filesystem>
#include <fstream>

#include "capture/reach.hpp"

namespace warpsweep::capture {

class StoredProgram final : public PausedProgram {
 public:
  // Lets the program's launch run. Every allocation that the launch can reach goes whole into `file`, before the launch
  // and after. The file has no name once this returns.
  StoredProgram(const PausedLaunch& paused, const Signature& signature, PausedProgram& program,
                const std::filesystem::path& file);

  std::string_view read(const Range& range) override;
  Range variable(const std::string& symbol) override { return variables_[symbol]; }
  void launch() override { start_ = bytes_; }

 private:
  std::map<Range, uint64_t> offsets_;  // Of the ranges that are kept.
  std::map<std::string, Range> variables_;
  uint64_t bytes_ = 0, start_ = 0;
  std::ifstream file_;
  std::string last_read_;
};

}  // namespace warpsweep::capture
