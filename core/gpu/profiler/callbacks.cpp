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
  check_cupti("cuptiSubscribe", WARPSWEEP_PLAIN_CUPTI(cuptiSubscribe, &subscriber, tell_listener, nullptr));
  return subscriber;
}

}  // namespace

void listen_to(CUpti_CallbackDomain domain, CallbackListener listener, std::optional<CUpti_CallbackId> only) {
  static const auto subscriber = subscribe();
  const uint32_t is_on = listener ? 1 : 0;
  listeners().at(domain) = std::move(listener);
  check_cupti("cuptiEnableCallback", only ? WARPSWEEP_PLAIN_CUPTI(cuptiEnableCallback, is_on, subscriber, domain, *only)
                                          : WARPSWEEP_PLAIN_CUPTI(cuptiEnableDomain, is_on, subscriber, domain));
}

}  // namespace warpsweep::cuda
