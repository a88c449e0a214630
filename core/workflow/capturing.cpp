#include "workflow/capturing.hpp"

#include <fmt/format.h>

#include <boost/algorithm/string/replace.hpp>

#include "capture/examining.hpp"
#include "capture/kept_source.hpp"
#include "capture/observing.hpp"
#include "capture/saving.hpp"
#include "capture/stored_program.hpp"
#include "model/text.hpp"
#include "results/phrases.hpp"
#include "system/signals.hpp"
#include "system/staging.hpp"
#include "workflow/planning.hpp"

namespace warpsweep {
namespace {

namespace fs = std::filesystem;
using capture::NameMatch;
using capture::Refusal;

// Each variant's outcome, as `run` would find it.
std::map<std::string, Outcome> outcomes_of(const fs::path& spec, const std::vector<std::string>& overrides,
                                           int ordinal) {
  const Undo silenced = silence_output();  // A kernel may print, at each of many launches.
  const TemporaryFolder temporary;
  Workers workers;
  const PlanRequest request{
      .spec_file = spec, .overrides = overrides, .out = temporary.path() / "run", .links_data = true};
  const Run run = start_run(request, {DeviceKind::cuda, {ordinal}}, false, workers).value();
  std::map<std::string, Outcome> outcomes;
  run.for_each_case([&](const Case& which, uint64_t /*position*/) {
    outcomes[which.variant] = workers.front().outcome_of(run, which);
  });
  return outcomes;
}

// Follows the program's kernels as they come, and captures the launch of the one that matches the name most closely.
class Capturer {
 public:
  explicit Capturer(const CaptureRequest& request) : request_(&request) {
    if (!request.source.empty()) source_.emplace(request.source, request.flags);
    staged_.emplace(request.out);
  }

  uint64_t launch_wanted(const std::string& symbol) {
    const NameMatch match = capture::match_of(request_->kernel, symbol);
    if (match > closest_) {
      closest_ = match;
      chosen_ = symbol;
      paused_.reset();
      stored_.reset();
      failure_.clear();
    }
    return symbol == chosen_ && !paused_ ? request_->launch : 0;
  }

  void at_pause(const capture::PausedLaunch& paused, capture::PausedProgram& program) {
    if (paused.symbol != chosen_ || paused_) return;
    paused_ = paused;
    for (const char* name : capture::numbering_variables)
      paused.numbering.contains(name) ? setenv(name, paused.numbering.at(name).c_str(), 1) : unsetenv(name);
    noting_failure([&] {
      signature_.emplace(paused, source_ ? source_->debug_cubin(paused.symbol) : paused.code.cubin);
      try {
        examine(program);
      } catch (const capture::NoRoom&) {
        stored_.emplace(paused, *signature_, program, staged_->path() / "memory");
      }
    });
    notice(failure_.empty() ? "took the launch; the program goes on, and Ctrl-C now ends it with no loss"
                            : "cannot take the launch; the program goes on");
  }

  [[nodiscard]] bool has_paused() const { return paused_.has_value(); }

  void finish(const capture::Observed& observed, CaptureResult& result) {
    choose(observed, result);
    if (!result.failure.empty()) return;
    result.kernels.clear();
    if (failure_.empty() && stored_) noting_failure([&] { examine(*stored_); });
    if (failure_.empty()) noting_failure([&] { prove(result); });
    if (!failure_.empty())
      result.failure =
          fmt::format("cannot capture launch {} of `{}`: {}", request_->launch, plain_label(chosen_), failure_);
  }

 private:
  void noting_failure(const Action& action) {
    try {
      action();
    } catch (const std::runtime_error& error) {
      failure_ = error.what();
    }
  }

  void examine(capture::PausedProgram& program) {
    staged_->clear();
    setting_ = {printable(fmt::format("Launch {} of `{}` in {}", request_->launch, plain_label(chosen_),
                                      fs::path(request_->program.front()).filename().string()))};
    if (source_) source_->keep_in(staged_->path(), setting_);
    examined_ = capture::examine(*paused_, *signature_, program, setting_, staged_->path(), [&] {
      return open_device({DeviceKind::cuda, paused_->ordinal, std::nullopt});
    });
  }

  // Kernels that run only in graphs are first seen here.
  void choose(const capture::Observed& observed, CaptureResult& result) {
    const std::string& wanted = request_->kernel;
    for (const capture::KernelTally& kernel : result.kernels) launch_wanted(kernel.symbol);
    if (closest_ == NameMatch::none) {
      result.failure = fmt::format("no kernel of the program is `{}`; it has these", wanted);
      return;
    }
    std::erase_if(result.kernels,
                  [&](const auto& kernel) { return capture::match_of(wanted, kernel.symbol) != closest_; });
    const capture::ShapeTally all = result.kernels.empty() ? capture::ShapeTally{} : result.kernels.front().all;
    if (result.kernels.size() > 1) {
      result.failure = fmt::format("`{}` may be any of these kernels; give more of the name, or the id", wanted);
    } else if (!paused_ && !observed.refusal.empty()) {
      failure_ = observed.refusal;
    } else if (!paused_ && all.launches_in_graphs > 0) {
      failure_ =
          fmt::format("{} inside a CUDA graph, which a capture cannot take; run the program without graphs",
                      all.launches == 0 ? "it runs only" : fmt::format("all but {} of its launches run", all.launches));
    } else if (!paused_) {
      failure_ = fmt::format("no process of the program launched it more than {}", counted(all.launches, "time"));
    }
  }

  // A source that does not build, or that has no such kernel, is left out of a second try.
  std::map<std::string, Outcome> try_spec(const std::string& text, CaptureResult& result) const {
    const fs::path spec = staged_->path() / capture::spec_file;
    write_file(spec, text);
    try {
      return outcomes_of(spec, {}, paused_->ordinal);
    } catch (const UserError& error) {
      if (!source_) throw;
      result.source_fault = error.what();
      return outcomes_of(spec, {fmt::format("variant={}", capture::program_variant)}, paused_->ordinal);
    }
  }

  void prove(CaptureResult& result) {
    std::map<std::string, Outcome> outcomes = try_spec(examined_.spec, result);
    if (outcomes.at(capture::program_variant).status == Status::wrong && examined_.lenient_spec != examined_.spec)
      outcomes = try_spec(examined_.lenient_spec, result);
    if (const Outcome& own = outcomes.at(capture::program_variant); own.status != Status::ok)
      throw Refusal(
          fmt::format("{}; its replay is {}: {}", capture::likely_causes(*paused_), to_text(own.status), own.message));
    if (const auto rebuilt = outcomes.find(capture::rebuilt_variant);
        rebuilt != outcomes.end() && rebuilt->second.status != Status::ok)
      result.source_fault = rebuilt->second.message;
    boost::replace_all(result.source_fault, short_path(staged_->path()), request_->out.string());
    for (const fs::directory_entry& file : fs::recursive_directory_iterator(staged_->path()))
      result.bytes += file.is_regular_file() ? file.file_size() : 0;
    stop_if_asked();
    staged_->publish();
    result.remarks = examined_.remarks;
    result.spec = request_->out / capture::spec_file;
    if (source_) result.kept_source = request_->out / setting_.source;
  }

  const CaptureRequest* request_;
  std::optional<capture::KeptSource> source_;
  std::optional<StagedFolder> staged_;
  NameMatch closest_ = NameMatch::none;
  std::string chosen_;  // The symbol of the first kernel with that match.
  // The rest is of the chosen kernel's launch.
  std::optional<capture::PausedLaunch> paused_;
  std::optional<capture::Signature> signature_;
  std::optional<capture::StoredProgram> stored_;  // Set if the GPU had no room for a replay beside the program.
  capture::SpecSetting setting_;
  capture::Examined examined_;
  std::string failure_;
};

}  // namespace

CaptureResult capture_launch(const CaptureRequest& request) {
  const DeferredStop deferred;
  std::optional<Capturer> capturer;
  capture::Observers observers{[](const std::string& /*symbol*/) { return uint64_t{0}; }, {}};
  if (!request.kernel.empty()) {
    capturer.emplace(request);
    observers = {std::bind_front(&Capturer::launch_wanted, &*capturer),
                 std::bind_front(&Capturer::at_pause, &*capturer)};
  }
  const capture::Observed observed = capture::observe(request.program, observers);
  if (observed.signal != 0 && observed.signal != SIGINT) throw Interrupted(observed.signal);

  CaptureResult result{observed.status, capture::tally_kernels(observed.tallies)};
  if (result.kernels.empty() && !(capturer && capturer->has_paused())) {
    result.failure = !observed.refusal.empty() ? "cannot see the program's launches: " + observed.refusal
                     : observed.has_used_cuda  ? "the program launched no kernel"
                                               : "the program did not start CUDA's driver; it needs a GPU, and must "
                                                 "pass its environment on to the process that uses one";
  } else if (capturer) {
    capturer->finish(observed, result);
  }
  return result;
}

}  // namespace warpsweep
