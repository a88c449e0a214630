// What to do about a problem whose checks could hardly fail: its answer is constant, or is what the buffers start as.
#pragma once

#include "worker/code_loader.hpp"
#include "worker/open_problem.hpp"

namespace warpsweep {

struct IdleRemedy {
  // Contents that do move the answer. Each case is then also verified on those contents.
  std::optional<OtherContents> contents{};
  std::string contents_text{};          // "`x` from 0 to 255".
  std::vector<std::string> warnings{};  // For each case of the problem.
};

// Opens the problem with other contents.
using ProblemOpener = std::function<std::unique_ptr<OpenProblem>(const OtherContents&)>;

// `which` is any case of `problem`. Throws CaseEnded, as failed, if nothing can make its checks mean something.
IdleRemedy remedy_for(const OpenProblem& problem, const Case& which, CodeLoader& loader, const ProblemOpener& open);

}  // namespace warpsweep
