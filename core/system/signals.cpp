#include "system/signals.hpp"

namespace warpsweep {
namespace {

volatile std::sig_atomic_t noted_signal = 0;

volatile std::sig_atomic_t warned = 0;

void note(int signal) { noted_signal = signal; }

}  // namespace

DeferredStop::DeferredStop() {
  struct sigaction noting {};
  noting.sa_handler = note;
  noting.sa_flags = SA_RESTART;
  for (size_t i = 0; i < stop_signals.size(); ++i) {
    sigaction(stop_signals[i], nullptr, &previous_[i]);
    if (previous_[i].sa_handler != SIG_IGN) sigaction(stop_signals[i], &noting, nullptr);
  }
}

DeferredStop::~DeferredStop() {
  for (size_t i = 0; i < stop_signals.size(); ++i) sigaction(stop_signals[i], &previous_[i], nullptr);
}

void listen_for_warning() {
  std::signal(SIGUSR1, [](int /*signal*/) { warned = 1; });
}

bool was_warned() { return warned != 0; }

int take_stop_signal() {
  const int signal = noted_signal;
  if (signal != 0) noted_signal = 0;
  return signal;
}

void stop_if_asked() {
  if (noted_signal != 0) throw Interrupted(noted_signal);
}

}  // namespace warpsweep
