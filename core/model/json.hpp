// The model as JSON, for run folders and for the pipes between processes.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

namespace warpsweep {

// The text is not what a writer of ours would have written.
class MalformedJson : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

// A run has the lowest format whose readers would understand it, and all its files and lines say which.
constexpr int first_run_format = 1;
constexpr int latest_run_format = 2;

// Both exist for Case, Outcome, DeviceInfo, Record, Plugin, Job and Manifest. All but a Manifest take one line.
// `format` is that of the run that the value belongs to.
template <class T>
std::string to_json_text(const T& value, int format = first_run_format);

// Unknown fields are ignored. Throws MalformedJson, or UserError for a later format.
template <class T>
T from_json_text(std::string_view text);

}  // namespace warpsweep
