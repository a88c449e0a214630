#include "gpu/profiler/activity.hpp"

#include <cupti.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <utility>

#include "gpu/profiler/cupti.hpp"

namespace warpsweep::cuda {
namespace {

constexpr std::array recorded_kinds{CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL, CUPTI_ACTIVITY_KIND_MEMCPY,
                                    CUPTI_ACTIVITY_KIND_MEMSET};

// CUPTI hands records over on a thread of its own, until the process ends.
struct Recorded {
  std::mutex mutex;
  std::vector<Activity> activities;
};

Recorded& recorded() {
  static auto& all = *new Recorded;
  return all;
}

// Later versions of each kind of record keep these fields in place.
template <class Fields>
Activity activity_in(const CUpti_Activity* record) {
  const auto& fields = *reinterpret_cast<const Fields*>(record);
  Activity activity{"", fields.start, fields.end, fields.correlationId};
  if constexpr (requires { fields.name; }) {
    activity.kernel = fields.name != nullptr ? fields.name : "?";
    activity.grid = {uint64_t(fields.gridX), uint64_t(fields.gridY), uint64_t(fields.gridZ)};
    activity.block = {uint64_t(fields.blockX), uint64_t(fields.blockY), uint64_t(fields.blockZ)};
    activity.is_in_graph = fields.graphId != 0;
  }
  return activity;
}

void lend_buffer(uint8_t** buffer, size_t* bytes, size_t* most_records) {
  *bytes = 1 << 20;
  *buffer = new uint8_t[*bytes];
  *most_records = 0;
}

void take_buffer(CUcontext /*context*/, uint32_t /*stream*/, uint8_t* buffer, size_t /*bytes*/, size_t filled) {
  const std::scoped_lock lock(recorded().mutex);
  std::vector<Activity>& all = recorded().activities;
  for (CUpti_Activity* record = nullptr;
       WARPSWEEP_PLAIN_CUPTI(cuptiActivityGetNextRecord, buffer, filled, &record) == CUPTI_SUCCESS;) {
    if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL)
      all.push_back(activity_in<CUpti_ActivityKernel9>(record));
    if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) all.push_back(activity_in<CUpti_ActivityMemcpy5>(record));
    if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) all.push_back(activity_in<CUpti_ActivityMemset4>(record));
  }
  delete[] buffer;
}

}  // namespace

void start_recording_activities() {
  check_cupti("cuptiActivityRegisterCallbacks",
              WARPSWEEP_PLAIN_CUPTI(cuptiActivityRegisterCallbacks, lend_buffer, take_buffer));
  for (const CUpti_ActivityKind kind : recorded_kinds)
    check_cupti("cuptiActivityEnable", WARPSWEEP_PLAIN_CUPTI(cuptiActivityEnable, kind));
}

void stop_recording_activities() noexcept {
  quietly([] {
    for (const CUpti_ActivityKind kind : recorded_kinds) WARPSWEEP_PLAIN_CUPTI(cuptiActivityDisable, kind);
    take_activities();
  });
}

std::vector<Activity> take_activities(Taking taking) {
  WARPSWEEP_PLAIN_CUPTI(cuptiActivityFlushAll,
                        taking == Taking::last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : CUPTI_ACTIVITY_FLAG_NONE);
  const std::scoped_lock lock(recorded().mutex);
  std::vector<Activity> all = std::exchange(recorded().activities, {});
  std::ranges::stable_sort(all, {}, &Activity::call);
  return all;
}

}  // namespace warpsweep::cuda
