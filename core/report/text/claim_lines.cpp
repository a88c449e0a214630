#include "report/text/claim_lines.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/text.hpp"
#include "report/text/layout.hpp"

namespace warpsweep {
namespace {

std::string_view word_for(Verdict verdict) { return verdict_names.at(static_cast<size_t>(verdict)); }

// Names only what sets this judgement apart from the claim's other judgements: task, parameters or GPU model.
std::string label_of(const Judgement& judgement, const std::vector<Judgement>& all) {
  std::vector<std::string> parts;
  const auto add_if_it_varies = [&](const std::string& text, const auto& is_the_same) {
    if (!text.empty() && !std::ranges::all_of(all, is_the_same)) parts.push_back(text);
  };
  const Problem& problem = judgement.problem;
  add_if_it_varies(problem.benchmark,
                   [&](const Judgement& other) { return other.problem.benchmark == problem.benchmark; });
  for (const Setting& param : problem.params) {
    add_if_it_varies(to_text(Settings{param}),
                     [&](const Judgement& other) { return contains(other.problem.params, param); });
  }
  add_if_it_varies(judgement.device, [&](const Judgement& other) { return other.device == judgement.device; });
  return join(parts, " ");
}

}  // namespace

std::vector<std::string> claim_grounds(const JudgedClaim& claim, size_t most) {
  const std::vector<Judgement>& all = claim.judgements;
  const auto is_like_the_first = [&](const Judgement& one) {
    return one.ruling.grounds == all.front().ruling.grounds && one.ruling.verdict == claim.verdict();
  };
  // A reason that all the judgements share, such as a metric that the device lacks, is given once.
  if (std::ranges::all_of(all, is_like_the_first)) return {all.front().ruling.grounds};
  std::vector<std::string> lines;
  for (size_t i = 0; i < std::min(all.size(), most); ++i) {
    const Ruling& ruling = all[i].ruling;
    const std::string verdict = ruling.verdict == claim.verdict() ? "" : fmt::format(" [{}]", word_for(ruling.verdict));
    lines.push_back(fmt::format("{}: {}{}", label_of(all[i], all), ruling.grounds, verdict));
  }
  if (const uint64_t more = all.size() + claim.left_out - lines.size())
    lines.push_back(fmt::format("and {} more", more));
  return lines;
}

std::string claim_lines(const JudgedClaim& claim, size_t most) {
  std::string lines = fmt::format("  {:<10}  {}\n", word_for(claim.verdict()), printable(claim.text));
  for (const std::string& grounds : claim_grounds(claim, most))
    lines += fmt::format("{:16}{}\n", "", printable(grounds));
  return lines;
}

std::string claims_text(const std::vector<JudgedClaim>& claims) {
  std::vector<std::string> parts;
  for (const Verdict verdict : {Verdict::holds, Verdict::not_judged, Verdict::fails}) {
    const auto count = std::ranges::count(claims, verdict, &JudgedClaim::verdict);
    std::string_view word = word_for(verdict);
    if (count > 1 && word.ends_with('s')) word.remove_suffix(1);
    if (count > 0) parts.push_back(fmt::format("{} {}", count, word));
  }
  return counted(claims.size(), "claim") + ": " + join(parts, ", ");
}

}  // namespace warpsweep
