// A run's claims, judged for each problem and device model that they are about.
#pragma once

#include <string>
#include <vector>

#include "model/index.hpp"
#include "model/manifest.hpp"
#include "results/verdict.hpp"

namespace warpsweep {

struct Judgement {
  Problem problem;  // The task, and the parameters that the claim does not pin.
  std::string device;
  Ruling ruling;
};

struct JudgedClaim {
  std::string text;
  std::vector<Judgement> judgements;  // The worst first. There is always one.
  uint64_t left_out = 0;              // Of those past the first ten thousand of their verdict.

  [[nodiscard]] Verdict verdict() const { return judgements.front().ruling.verdict; }
};

// While a search is open, a better case may yet turn any verdict round, so none is given.
std::vector<JudgedClaim> judge_claims(const Manifest& manifest, const RecordIndex& records,
                                      bool is_search_open = false);

}  // namespace warpsweep
