#include "gpu/profiler/callbacks.hpp"

#include <array>

#include "gpu/profiler/cupti.hpp"

namespace warpsweep::cuda {
namespace {

// CUPTI may call back until the process ends.
std::array<CallbackListener, CUPTI_CB_DOMAIN_SIZE>& listeners() {
  static auto& by_domain = *new std::array<CallbackListener, CUPTI_CB_DOMAIN_SIZE>;
  return by_domain;
}

void tell_listener(void* /*own*/, CUpti_CallbackDomain domain, CUpti_CallbackId event, const void* data) {
  if (domain < CUPTI_CB_DOMAIN_SIZE && listeners()[domain]) listeners()[domain](event, data);
}

CUpti_SubscriberHandle subscribe() {
  CUpti_SubscriberHandle subscriber = nullptr;
  const auto function = reinterpret_cast<decltype(&cuptiSubscribe)>(find_in_cupti("cuptiSubscribe"));
  check_cupti("cuptiSubscribe", function(&subscriber, tell_listener, nullptr));
  return subscriber;
}

}  // namespace

void listen_to(CUpti_CallbackDomain domain, CallbackListener listener) {
  static const auto subscriber = subscribe();
  static const auto enable = reinterpret_cast<decltype(&cuptiEnableDomain)>(find_in_cupti("cuptiEnableDomain"));
  const uint32_t is_on = listener ? 1 : 0;
  listeners().at(domain) = std::move(listener);
  check_cupti("cuptiEnableDomain", enable(is_on, subscriber, domain));
}

}  // namespace warpsweep::cuda
