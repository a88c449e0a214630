// How a plugin ends a case, and how that crosses the C ABI.
#pragma once

#include <cuda_runtime.h>

#include <cstdio>
#include <new>
#include <stdexcept>
#include <string>

#include "../abi.h"

namespace ws {

// Any other exception makes the case `failed`.
class Error : public std::runtime_error {
 public:
  Error(ws_status status, const std::string& why) : std::runtime_error(why), status_(status) {}
  [[nodiscard]] ws_status status() const { return status_; }

 private:
  ws_status status_;
};

struct Skip : Error {
  explicit Skip(const std::string& why, ws_status kind = WS_SKIPPED) : Error(kind, why) {}
};

struct Wrong : Error {
  explicit Wrong(const std::string& why) : Error(WS_WRONG, why) {}
};

inline void skip_unless(bool applies, const std::string& why) {
  if (!applies) throw Skip(why);
}

namespace detail {

// What to say if the kernel that was last announced is then given to cudaLaunchCooperativeKernel, and refused.
__attribute__((visibility("hidden"))) inline std::string& cooperative_limit_text() {
  static std::string text;
  return text;
}

}  // namespace detail

// Checks the result of a CUDA runtime call.
inline void cuda(cudaError_t error) {
  if (error == cudaSuccess) return;
  cudaGetLastError();  // Or the next case would be blamed for it.
  const std::string text = cudaGetErrorString(error);
  if (error == cudaErrorMemoryAllocation) throw Skip(text, WS_OUT_OF_MEMORY);
  if (error == cudaErrorCooperativeLaunchTooLarge) {
    const std::string& known = detail::cooperative_limit_text();
    throw Skip(known.empty() ? "a cooperative grid is above the limit of blocks that can run at once" : known);
  }
  if (error == cudaErrorInvalidClusterSize)
    throw Skip("the grid is no multiple of the cluster, or the cluster is above its limit");
  if (error == cudaErrorNoKernelImageForDevice || error == cudaErrorUnsupportedPtxVersion ||
      error == cudaErrorInsufficientDriver) {
    throw Error(WS_UNUSABLE, text);
  }
  throw Error(WS_FAILED, "CUDA error: " + text);
}

namespace detail {

// Runs plugin code for the runner: exceptions become a status.
template <class Body>
ws_status guarded(ws_reason* reason, const Body& body) noexcept {
  const auto end = [&](ws_status status, const char* why) {
    std::snprintf(reason->text, sizeof reason->text, "%s", why);
    return status;
  };
  try {
    body();
    return WS_OK;
  } catch (const Error& error) {
    return end(error.status(), error.what());
  } catch (const std::bad_alloc&) {
    return end(WS_OUT_OF_MEMORY, "not enough host memory");
  } catch (const std::exception& error) {
    return end(WS_FAILED, error.what());
  } catch (...) {
    return end(WS_FAILED, "an exception of unknown type");
  }
}

// Calls the runner for plugin code: a status becomes an exception.
template <class Function, class... Arguments>
void call(Function function, Arguments... arguments) {
  ws_reason reason{sizeof(ws_reason), {}};
  if (const ws_status status = function(arguments..., &reason); status != WS_OK) throw Error(status, reason.text);
}

}  // namespace detail
}  // namespace ws
