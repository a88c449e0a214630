// Records in memory, in the forms that reports take.
#pragma once

#include <list>

#include "results/results.hpp"
#include "support/fixtures.hpp"

namespace warpsweep::test {

struct HeldRun {
  std::string run;
  Manifest manifest;
  std::vector<Record> records;
  std::vector<Case> missing;

  operator Results() const {  // NOLINT(google-explicit-constructor)
    return {run, manifest, std::make_shared<HeldRecords>(records, missing, manifest.objective()), {}};
  }
};

// What they point into lasts as long as the process.
inline Contests contests_of(const std::vector<Record>& records, const Manifest& manifest = {}) {
  static std::list<HeldRecords> kept;
  return rank(kept.emplace_back(records, std::vector<Case>{}, manifest.objective()), manifest);
}

}  // namespace warpsweep::test
