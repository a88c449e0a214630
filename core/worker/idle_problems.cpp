#include "worker/idle_problems.hpp"

#include <fmt/format.h>

#include <array>

#include "described/mentions.hpp"
#include "model/text.hpp"

namespace warpsweep {
namespace {

// In the order that they are tried. Small integers hit a histogram's bins, wide reals pass a threshold or a clamp, and
// reals near 1 keep a long product from vanishing.
constexpr auto contents_to_try = std::to_array<OtherContents>(
    {{false, 0, 255}, {false, 0, 3}, {true, -100, 100}, {true, -300, -200}, {true, 0.999, 1.001}});

std::string warning_about(const IdleResult& result) {
  return result.text() + (result.kind == IdleResult::Kind::constant ? ", so a kernel that ignores its inputs passes"
                                                                    : ", so doing nothing passes");
}

// A plugin states its own contents, so an answer that it states too may be meant.
std::vector<std::string> warnings_for_plugin(const OpenProblem& problem) {
  std::vector<std::string> warnings;
  const std::vector<const Buffer*> buffers = problem.fixture().buffers();
  const auto rangeless = std::ranges::find_if(buffers, &Buffer::spans_its_type);
  const IdleResults idle = problem.idle_results(false);
  for (const IdleResult& result : idle.results) {
    const bool lacks_range = idle.are_all && rangeless != buffers.end() && *rangeless != result.buffer;
    if (lacks_range)
      warnings.push_back(warning_about(result) + "; " + (*rangeless)->spec().label + " may need a range");
    const bool matters = idle.are_all || result.kind == IdleResult::Kind::unchanged;
    if (!lacks_range && result.is_from_reference && matters) warnings.push_back(warning_about(result));
  }
  return warnings;
}

class DescribedRemedy {
 public:
  DescribedRemedy(const Described& described, const OpenProblem& problem, const Case& which)
      : values_(described, which), idle_(problem.idle_results(true)) {
    if (std::erase_if(idle_.results, [&](const IdleResult& result) { return is_stated(result); }) > 0)
      idle_.are_all = false;
  }

  [[nodiscard]] bool is_needed() const { return !idle_.results.empty(); }

  // Beside a result that is checked well, an idle one may be a flag that rightly stays clear. Wide reals could make the
  // reference trap, so only integers are then tried.
  [[nodiscard]] std::optional<IdleRemedy> by_other_contents(const ProblemOpener& open) const {
    for (const OtherContents& contents : contents_to_try) {
      if (!can_take_contents(values_, contents) || (contents.is_for_reals && !idle_.are_all)) continue;
      const IdleResult* moved = moved_by(contents, open);
      if (moved == nullptr) continue;
      const std::string text = contents_text(values_, contents);
      return IdleRemedy{
          contents,
          text,
          {fmt::format("with default contents {}, so cases are also checked with {}; {} needs a range, such as "
                       "`random: [{:g}, {:g}]`, for the times to mean something",
                       moved->text(), text, names_with_default_contents(values_, contents.is_for_reals), contents.low,
                       contents.high)}};
    }
    return {};
  }

  // A few random numbers may well leave an answer as it was.
  [[nodiscard]] IdleRemedy with_no_other_contents() const {
    constexpr uint64_t few = 8;
    const IdleResult& first = idle_.results.front();
    if (first.kind == IdleResult::Kind::unchecked && first.buffer->spec().role == BufferRole::output)
      throw CaseEnded(Status::failed, first.text() + ", whatever the buffer holds");
    if (idle_.are_all && count_of_default() >= few) {
      const std::string integers = names_with_default_contents(values_, false);
      throw CaseEnded(
          Status::failed,
          fmt::format("no check could fail, since {}; {} may need a range, in `random`; if that answer is "
                      "meant, give it an `expect` that reads no input",
                      first.text(), integers.empty() ? names_with_default_contents(values_, true) : integers));
    }
    IdleRemedy remedy;
    for (const IdleResult& result : idle_.results) {
      // A constant beside other results, such as a count, still takes a launch to produce.
      if (result.kind != IdleResult::Kind::constant || idle_.are_all) remedy.warnings.push_back(warning_about(result));
    }
    return remedy;
  }

 private:
  [[nodiscard]] const std::vector<BufferDescription>& buffers() const {
    return values_.described().description.buffers;
  }

  // Whether the spec itself gives the idle answer: in a file, or in an `expect` that reads no default contents.
  [[nodiscard]] bool is_stated(const IdleResult& result) const {
    const BufferDescription& buffer = *values_.described().buffer_named(result.buffer->spec().name);
    return buffer.expected_file || has_stated_answer(values_, buffer);
  }

  [[nodiscard]] uint64_t count_of_default() const {
    uint64_t count = 0;
    for (const BufferDescription& buffer : buffers())
      count += buffer.has_default_contents() ? values_.size_of(buffer) : 0;
    return count;
  }

  // An idle result that is not idle with these contents, or null. The reference may not suit the contents at all.
  [[nodiscard]] const IdleResult* moved_by(const OtherContents& contents, const ProblemOpener& open) const {
    try {
      const std::unique_ptr<OpenProblem> other = open(contents);
      const std::vector<IdleResult> still_idle = other->idle_results(true).results;
      const auto moved = std::ranges::find_if(idle_.results, [&](const IdleResult& result) {
        return std::ranges::none_of(
            still_idle, [&](const IdleResult& one) { return one.buffer->spec().name == result.buffer->spec().name; });
      });
      return moved != idle_.results.end() ? &*moved : nullptr;
    } catch (const CaseEnded&) {
      return nullptr;
    }
  }

  CaseValues values_;
  IdleResults idle_;
};

}  // namespace

IdleRemedy remedy_for(const OpenProblem& problem, const Case& which, CodeLoader& loader, const ProblemOpener& open) {
  const Described* described = loader.recipes().described(*which.problem);
  if (described == nullptr) return {.warnings = warnings_for_plugin(problem)};
  const std::optional<Case> reference = loader.recipes().reference_case(which);
  if (reference && std::ranges::any_of(problem.fixture().expectations(), &Expectation::is_from_reference)) {
    if (const std::string cause = loader.unfilled_constant_of(*reference); !cause.empty())
      throw CaseEnded(Status::failed, "the reference's answer cannot be believed: " + cause);
  }
  const DescribedRemedy remedy(*described, problem, which);
  if (!remedy.is_needed()) return {};
  std::optional<IdleRemedy> found = remedy.by_other_contents(open);
  return found ? *std::move(found) : remedy.with_no_other_contents();
}

}  // namespace warpsweep
