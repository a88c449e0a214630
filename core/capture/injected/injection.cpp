// The entry of the library that CUDA's driver loads into the program, as CUDA_INJECTION64_PATH asks. The library counts
// and times the program's launches, and pauses at the one that `warpsweep capture` wants. It decides nothing itself.
#include <pthread.h>

#include <thread>

#include "capture/injected/pause.hpp"
#include "capture/protocol.hpp"
#include "gpu/profiler/activity.hpp"
#include "gpu/profiler/callbacks.hpp"
#include "gpu/profiler/cupti.hpp"
#include "system/host.hpp"

namespace warpsweep::capture {
namespace {

// A fork has the locks of threads that it lacks, and connections that are not its own.
bool is_fork = false;

using ShapeKey = std::tuple<std::string, Dim3, Dim3>;

bool waits_at_turnstile(std::string_view name) {
  return name.starts_with("cuLaunch") || name.starts_with("cuMem") || name.starts_with("cuGraphLaunch") ||
         name.starts_with("cuStreamBeginCapture") || name.ends_with("Unload");
}

// Lasts until the process ends, since CUPTI may call back until then.
class Observer {
 public:
  void start() {
    try {
      cuda::listen_to(
          CUPTI_CB_DOMAIN_RESOURCE,
          [this](CUpti_CallbackId /*event*/, const void* data) {
            const auto& module = *static_cast<const CUpti_ModuleResourceData*>(
                static_cast<const CUpti_ResourceData*>(data)->resourceDescriptor);
            holdings_.note_module({module.pCubin, module.cubinSize});
          },
          CUPTI_CBID_RESOURCE_MODULE_LOADED);
      cuda::listen_to(CUPTI_CB_DOMAIN_DRIVER_API, [this](CUpti_CallbackId /*event*/, const void* data) {
        hear(*static_cast<const CUpti_CallbackData*>(data));
      });
      cuda::start_recording_activities();
    } catch (const CountersRefused& refusal) {
      return questions_.send({tags::refusal, refusal.what()});
    }
    // A program that a signal ends has then told of most of its launches.
    std::thread([this] {
      do std::this_thread::sleep_for(std::chrono::milliseconds(250));
      while (send_tally(cuda::Taking::usual));
    }).detach();
  }

  // False once the last tally has been sent.
  bool send_tally(cuda::Taking taking) {
    if (is_fork) return false;
    const std::scoped_lock lock(sending_);
    if (std::exchange(has_ended_, has_ended_ || taking == cuda::Taking::last)) return false;
    std::map<ShapeKey, ShapeTally> shapes;
    cuda::quietly([&] {
      for (const cuda::Activity& one : cuda::take_activities(taking)) {
        if (one.kernel.empty()) continue;
        ShapeTally& tally = shapes[{one.kernel, one.grid, one.block}];
        ++(one.is_in_graph ? tally.launches_in_graphs : tally.launches);
        tally.nanoseconds += one.end_ns > one.start_ns && one.start_ns > 0 ? one.end_ns - one.start_ns : 0;
      }
    });
    std::vector<ShapeTally> all;
    const std::scoped_lock counts(counting_);
    for (auto& [key, tally] : shapes) {
      std::tie(tally.symbol, tally.grid, tally.block) = key;
      if (const auto first = first_launches_.find(key); first != first_launches_.end())
        tally.first_launch = first->second;
      all.push_back(tally);
    }
    if (!all.empty()) tallies_.send(message_of(tags::tally, all));
    return true;
  }

 private:
  struct Count {
    uint64_t launches = 0, wanted = 0;
  };

  void hear(const CUpti_CallbackData& call) {
    thread_local bool is_hearing = false;
    thread_local int depth = 0;  // Of calls that have passed the turnstile.
    thread_local std::unique_ptr<Pause> pause;
    if (is_fork || std::exchange(is_hearing, true)) return;
    const Undo heard([] { is_hearing = false; });
    const bool waits = waits_at_turnstile(cuda::name_of(call));
    if (call.callbackSite == CUPTI_API_EXIT) {
      holdings_.note(call);
      if (!waits || depth == 0) return;
      if (--depth > 0) return;
      if (!pause) return turnstile_.leave();
      pause->show_results(*static_cast<const CUresult*>(call.functionReturnValue));
      return pause.reset();
    }
    if (!waits) return;
    if (depth++ > 0) return;
    turnstile_.enter();
    const std::optional<cuda::DriverLaunch> launch = cuda::launch_in(call);
    if (!launch || launch->is_captured || !count(*launch)) return;
    turnstile_.leave();
    pause = std::make_unique<Pause>(*launch, questions_, holdings_, turnstile_);
  }

  // Returns whether this launch is the wanted one.
  bool count(const cuda::DriverLaunch& launch) {
    const std::scoped_lock lock(counting_);
    const auto [found, is_new] = counts_.try_emplace(launch.name);
    Count& count = found->second;
    if (is_new) {
      questions_.send({tags::new_kernel, launch.name});
      if (const std::optional<Message> reply = questions_.receive()) count.wanted = value_in<uint64_t>(*reply);
    }
    first_launches_.try_emplace({launch.name, launch.grid, launch.block}, ++count.launches);
    return count.launches == count.wanted;
  }

  // Tallies are sent at any time, and so have a connection of their own.
  Channel questions_{connect_to(environment(socket_variable))}, tallies_{connect_to(environment(socket_variable))};
  Holdings holdings_;
  Turnstile turnstile_;
  std::mutex counting_, sending_;
  std::map<std::string, Count> counts_;
  std::map<ShapeKey, uint64_t> first_launches_;
  bool has_ended_ = false;
};

}  // namespace
}  // namespace warpsweep::capture

extern "C" [[gnu::visibility("default")]] int InitializeInjection() {
  using namespace warpsweep;
  static capture::Observer* observer = nullptr;
  try {
    observer = new capture::Observer;
  } catch (const FileError&) {
    return 1;  // The command has ended, and this process has outlived it.
  }
  pthread_atfork(nullptr, nullptr, [] { capture::is_fork = true; });
  observer->start();
  std::atexit([] { observer->send_tally(cuda::Taking::last); });
  return 1;
}
