#include "workflow/live_comparison.hpp"

#include <fmt/format.h>

#include "model/text.hpp"
#include "results/live.hpp"
#include "system/signals.hpp"
#include "workflow/one_program.hpp"

namespace warpsweep {

void time_again(RunComparison& comparison, const std::vector<Run>& earlier, const Run& later, const Devices& asked) {
  const Devices devices = devices_for(later, asked);
  std::ranges::for_each(earlier, require_same_program);
  require_same_program(later);
  if (devices.ordinals.size() != 1) throw UserError("--live takes one GPU");
  const DeferredStop deferred;
  Worker worker({DeviceKind::cuda, devices.ordinals.front(), devices.timer});
  std::vector<Match*> timed;
  for (Match& match : comparison.matches) {
    if (match.ratio) timed.push_back(&match);
  }
  // In the plan's order, so that each problem is set up once.
  std::ranges::sort(timed, {}, [](const Match* match) { return match->after->position; });
  notice(fmt::format("timing {} of each run in turns, on {}", counted(timed.size(), "case"), worker.device().name));
  for (Match* match : timed) {
    const Record before = match->before->read();
    const Record after = match->after->read();
    const std::vector records{&before, &after};
    const std::vector<TurnTimes> times = take_turns(
        records, live_limits(later.manifest().measure, comparison.threshold), [&](size_t side, const Turn& turn) {
          return worker.outcome_of(side == 0 ? earlier[match->earlier_run] : later, records[side]->which, turn);
        });
    judge_live(*match, times, comparison.threshold);
  }
  comparison.is_live = true;
  comparison.sort_matches();
}

}  // namespace warpsweep
