#include "model/regex.hpp"

namespace warpsweep {

Regex::Regex(const std::string& pattern, flag_type flags) : std::regex(pattern, flags) {}

}  // namespace warpsweep
