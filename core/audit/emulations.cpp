#include "audit/emulations.hpp"

#include "model/json.hpp"
#include "system/host.hpp"

namespace warpsweep {
namespace {

// One emulation spreads its blocks over the cores by itself, but sets its problem up mostly on one.
size_t most_lanes() { return std::clamp(usable_cores() / 3, 2U, 6U); }

}  // namespace

const Emulation& Emulations::request(const Emulation& wanted) {
  const std::string key = canonical_text(wanted.which) + to_json_text(wanted.trial);
  const auto [found, is_new] = all_.try_emplace(key, wanted);
  if (is_new)
    waiting_.insert(wanted.trial.alteration.answers_for.empty() ? waiting_.end() : waiting_.begin(), &found->second);
  return found->second;
}

void Emulations::start_waiting() {
  // Only a launch's grid is checked against this count, and only for mistakes in the spec.
  const DeviceInfo emulator{.kind = DeviceKind::emulator, .sms = 1};
  for (auto next = waiting_.begin(); next != waiting_.end();) {
    auto lane = std::ranges::find(lanes_, nullptr, &Lane::in_flight);
    if (lane == lanes_.end() && lanes_.size() == most_lanes()) return;
    Emulation& emulation = **next;
    const std::optional<Outcome> built = builds_->readiness(emulation.which, emulator);
    next = built ? waiting_.erase(next) : std::next(next);
    if (built && built->status != Status::ok) emulation.reply = Reply{*built};
    if (!built || emulation.reply) continue;
    if (lane == lanes_.end()) lane = lanes_.emplace(lanes_.end());
    lane->in_flight = &emulation;
    lane->worker.begin_trial(*run_, emulation.which, emulation.trial, {});
  }
}

void Emulations::advance(double seconds) {
  lanes_.remove_if([&](Lane& lane) {
    if (lane.in_flight == nullptr) return false;
    try {
      lane.in_flight->reply = lane.worker.poll(seconds);
    } catch (const UserError& error) {
      lane.in_flight->reply = Reply{{.status = Status::skipped, .message = error.what()}};
      return true;
    }
    if (lane.in_flight->reply) lane.in_flight = nullptr;
    return false;
  });
  start_waiting();
}

std::vector<Channel*> Emulations::channels() {
  std::vector<Channel*> busy;
  for (Lane& lane : lanes_) {
    if (lane.in_flight != nullptr) busy.push_back(&lane.worker.channel());
  }
  return busy;
}

}  // namespace warpsweep
