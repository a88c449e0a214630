// A run's claims (the spec's `expect` lines), each judged for every problem and GPU model that it is about.
#pragma once

#include <string>
#include <vector>

#include "model/index.hpp"
#include "model/manifest.hpp"
#include "results/verdict.hpp"

namespace warpsweep {

// The ruling on one claim, for one problem and one GPU model.
struct Judgement {
  Problem problem;  // The task, and the parameters that the claim does not pin.
  std::string device;
  Ruling ruling;
};

struct JudgedClaim {
  std::string text;
  std::vector<Judgement> judgements;  // The worst verdict first. Never empty.
  uint64_t left_out = 0;              // Judgements that were dropped: only 10,000 are kept for each verdict.

  [[nodiscard]] Verdict verdict() const { return judgements.front().ruling.verdict; }
};

// While a search is unfinished, a better case may yet reverse any verdict, so every claim is `not_judged`.
std::vector<JudgedClaim> judge_claims(const Manifest& manifest, const RecordIndex& records,
                                      bool is_search_open = false);

}  // namespace warpsweep
