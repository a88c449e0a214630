// Tests of handing winners over, on runs whose times a test chooses.
#pragma once

#include "support/program.hpp"
#include "system/program.hpp"

namespace warpsweep::test {

class Shipping : public ProgramTest {
 protected:
  void SetUp() override { WARPSWEEP_NEED_NVCC(); }

  // Gives a record its time in seconds, and may change the rest of the record.
  using Timing = std::function<double(Record&)>;
  // Verifies the spec's cases on the emulator, into the folder `emulated`. Then calls `store_timed`.
  void tune(const std::string& spec_text, const Timing& timing, const Words& options = {});
  // Stores the cases of `emulated` as an H100's run, with each `ok` case audited.
  void store_timed(const std::string& folder, const Timing& timing);

  Result best(const std::string& format, Words more = {"run"});
  // Writes `program` to main.cu, and builds it as `main`.
  ProgramResult build(const std::string& program, const Words& flags = {});

  // Copies the files of tests/data/ship into the test's folder, and gives the text of this spec among them.
  std::string copy_data(const std::string& spec_name);
  // For scale.yaml: the tiles 32, 64 and 128 win at the sizes 256, 1024 and 4096, and each step away from the winning
  // tile costs 4%. The library takes half the time.
  static double scale_timing(Record& record);
  static int64_t number_of(const Record& record, const std::string& name);
};

}  // namespace warpsweep::test
