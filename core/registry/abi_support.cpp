#include "registry/abi_support.hpp"

#include <cstdio>

namespace warpsweep {

void throw_unless_ok(ws_status status, const ws_reason& reason) {
  switch (status) {
    case WS_OK: return;
    case WS_SKIPPED: throw CaseEnded(Status::skipped, text_of(reason));
    case WS_OUT_OF_MEMORY: throw CaseEnded(Status::skipped, text_of(reason), EndCause::out_of_memory);
    case WS_NEEDS_GPU: throw CaseEnded(Status::skipped, text_of(reason), EndCause::gpu_only);
    case WS_WRONG: throw CaseEnded(Status::wrong, text_of(reason));
    case WS_UNUSABLE: throw PluginUnusable(text_of(reason));
    default: throw CaseEnded(Status::failed, text_of(reason));
  }
}

ws_status current_failure(ws_reason& reason) noexcept {
  const auto end = [&](ws_status status, const std::exception& error) {
    std::snprintf(reason.text, sizeof reason.text, "%s", error.what());
    return status;
  };
  try {
    throw;
  } catch (const CaseEnded& ended) {
    if (ended.cause() == EndCause::out_of_memory) return end(WS_OUT_OF_MEMORY, ended);
    if (ended.cause() == EndCause::gpu_only) return end(WS_NEEDS_GPU, ended);
    if (ended.status() == Status::skipped) return end(WS_SKIPPED, ended);
    return end(ended.status() == Status::wrong ? WS_WRONG : WS_FAILED, ended);
  } catch (const PluginUnusable& error) {
    return end(WS_UNUSABLE, error);
  } catch (const std::bad_alloc&) {
    return end(WS_OUT_OF_MEMORY, std::runtime_error("not enough host memory"));
  } catch (const std::exception& error) {
    return end(WS_FAILED, error);
  }
}

}  // namespace warpsweep
