// Stands in for all that needs CUPTI, where the toolkit has none.
#include "gpu/profiler/activity.hpp"
#include "gpu/profiler/listening.hpp"
#include "gpu/profiler/profiler.hpp"
#include "gpu/profiler/range_profiler.hpp"

namespace warpsweep::cuda {
namespace {

[[noreturn]] void refuse_for_lack_of_cupti() { throw CountersUnavailable("this warpsweep was built without CUPTI"); }

}  // namespace

std::vector<std::vector<double>> profile_kernels(int /*ordinal*/, const std::vector<std::string>& /*metrics*/,
                                                 const Action& /*launch*/, const Action& /*prepare*/,
                                                 Lacking /*lacking*/) {
  refuse_for_lack_of_cupti();
}

std::vector<std::string> metrics_of_chip(const char* /*chip*/, const std::vector<std::string>& /*metrics*/) {
  refuse_for_lack_of_cupti();
}

void listen_during(DriverListener& /*listener*/, const Action& /*action*/) {
  throw CannotWatch("this warpsweep was built without CUPTI");
}

void start_recording_activities() { refuse_for_lack_of_cupti(); }
void stop_recording_activities() noexcept {}
std::vector<Activity> take_activities(Taking /*taking*/) { return {}; }

void start_profiler(int /*ordinal*/) { refuse_for_lack_of_cupti(); }

ProfiledLaunch profile_launch(int /*ordinal*/, const DeviceInfo& /*device*/, const Action& /*prepare*/,
                              const Action& /*launch*/) {
  refuse_for_lack_of_cupti();
}

}  // namespace warpsweep::cuda
