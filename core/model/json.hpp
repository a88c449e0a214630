// The model as JSON, for run folders and for the pipes between processes.
#pragma once

#include <cstdint>
#include <optional>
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

// Both exist for the types that json_fields.hpp stores whole. All but a Manifest take one line.
// `format` is that of the run that the value belongs to.
template <class T>
std::string to_json_text(const T& value, int format = first_run_format);

// Unknown fields are ignored. Throws MalformedJson, or UserError for a later format.
template <class T>
T from_json_text(std::string_view text);

// The id of the case or record on this line, with no parsing. Empty unless the line starts as our writers start one.
std::optional<uint64_t> leading_case_id(std::string_view line);

}  // namespace warpsweep
