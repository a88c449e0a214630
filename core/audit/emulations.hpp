// Runs trials on the emulator, on spare cores, while the GPU works.
#pragma once

#include <list>

#include "schedule/build_ahead.hpp"
#include "worker/worker.hpp"

namespace warpsweep {

struct Emulation {
  Case which;
  Trial trial;
  std::optional<Reply> reply{};  // Empty until the trial has ended.
};

// A queue of emulations, and a few workers that take them in order. No function waits. The run and the builds must
// outlive this object.
class Emulations {
 public:
  Emulations(const Run& run, BuildAhead& builds) : run_(&run), builds_(&builds) {}

  // The result lives as long as this object. An emulation that was requested before is not made again.
  // One that works out answers goes ahead of the others, since the GPU will soon wait for it.
  const Emulation& request(const Emulation& wanted);
  // Starts what can start, and notes what has ended. `seconds` have passed since the last call.
  void advance(double seconds);
  // To wait on.
  std::vector<Channel*> channels();

 private:
  struct Lane {
    Worker worker{{.kind = DeviceKind::emulator}};
    Emulation* in_flight = nullptr;
  };

  void start_waiting();

  const Run* run_;
  BuildAhead* builds_;
  std::map<std::string, Emulation> all_;  // By the case and the trial, as text.
  std::list<Emulation*> waiting_;
  std::list<Lane> lanes_;
};

}  // namespace warpsweep
