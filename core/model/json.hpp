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

// The format of the runs that this release makes. Every file and line of a run says its format.
constexpr int run_format = 2;

// Both exist for the types that json_fields.hpp stores whole. All but a Manifest take one line.
// An export of a stored record gives that run's `format`.
template <class T>
std::string to_json_text(const T& value, int format = run_format);

// Unknown fields are ignored. Throws MalformedJson, or UserError for a later format.
template <class T>
T from_json_text(std::string_view text);

// The id of the case or record on this line, with no parsing. Empty unless the line starts as our writers start one.
std::optional<uint64_t> leading_case_id(std::string_view line);

}  // namespace warpsweep
