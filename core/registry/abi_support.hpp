// The runner's side of the rules in abi.h.
#pragma once

#include <warpsweep/abi.h>

#include <algorithm>
#include <cstring>
#include <stdexcept>
#include <string>

#include "model/error.hpp"
#include "model/record.hpp"
#include "system/child.hpp"

namespace warpsweep {

// The plugin was built for another GPU or a newer driver.
class PluginUnusable : public UserError {
 public:
  using UserError::UserError;
};

// A plugin's struct, whatever its age: fields that it lacks are zero, and fields that we don't know are left behind.
template <class T>
T read_sized(const T* theirs) {
  if (theirs == nullptr) throw std::runtime_error("a description is missing");
  T ours{};
  std::memcpy(&ours, theirs, std::min<size_t>(theirs->size, sizeof(T)));
  return ours;
}

inline std::string text_of(const char* text) { return text == nullptr ? "" : text; }
inline std::string text_of(const ws_reason& reason) { return {reason.text, strnlen(reason.text, sizeof reason.text)}; }

// Throws CaseEnded or PluginUnusable for any status but WS_OK.
void throw_unless_ok(ws_status status, const ws_reason& reason);

// Calls a function of a plugin, adding the reason that each takes last.
template <class Function, class... Arguments>
void call_plugin(Function function, Arguments... arguments) {
  ws_reason reason{sizeof(ws_reason), {}};
  const ws_status status = function(arguments..., &reason);
  end_if_stray_fork();
  throw_unless_ok(status, reason);
}

// The exception in flight, as a status and a reason.
ws_status current_failure(ws_reason& reason) noexcept;

// Runs a service that a plugin called: no exception may go back into it.
template <class Body>
ws_status serve(ws_reason* reason, const Body& body) noexcept {
  try {
    body();
    return WS_OK;
  } catch (...) {
    return current_failure(*reason);
  }
}

}  // namespace warpsweep
