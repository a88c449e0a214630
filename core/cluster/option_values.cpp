#include "cluster/option_values.hpp"

#include "system/host.hpp"

namespace warpsweep {

void join_to_its_value(std::vector<std::string>& options, const std::string& name) {
  for (size_t i = 0; i + 1 < options.size(); ++i) {
    if (options[i] != name) continue;
    options[i] += "=" + options[i + 1];
    options.erase(options.begin() + static_cast<std::ptrdiff_t>(i) + 1);
  }
}

std::string value_in_force(const std::vector<std::string>& options, const std::string& name, const char* variable) {
  std::string value = environment(variable);
  for (const std::string& option : options) {
    if (option.starts_with(name + "=")) value = option.substr(name.size() + 1);
  }
  return value;
}

}  // namespace warpsweep
