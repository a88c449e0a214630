#include "python/interpreter.hpp"

#include <nlohmann/json.hpp>

#include "model/record.hpp"
#include "system/child.hpp"

namespace warpsweep {
namespace {

PythonCallback python_callback = nullptr;

}  // namespace

void set_python_callback(PythonCallback callback) { python_callback = callback; }

bool is_within_python() { return python_callback != nullptr; }

std::string call_python(const char* method, const std::string& argument) {
  if (python_callback == nullptr) throw std::logic_error("this process has no Python");
  const char* text = python_callback(method, argument.c_str());
  end_if_stray_fork();
  if (text == nullptr) return "";
  const nlohmann::json reply = nlohmann::json::parse(text);
  if (!reply.contains("ending")) return text;
  const std::string message = reply.at("message"), ending = reply.at("ending");
  if (ending == "needs a GPU") throw CaseEnded(Status::skipped, message, EndCause::gpu_only);
  if (ending == "out of memory") throw CaseEnded(Status::skipped, message, EndCause::out_of_memory);
  throw CaseEnded(ending == "skipped" ? Status::skipped : Status::failed, message);
}

}  // namespace warpsweep
