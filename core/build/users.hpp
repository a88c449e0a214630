// Which of a source's functions, types, variables and macros depend on something, as far as the source's text tells.
#pragma once

#include <functional>
#include <set>
#include <string>

namespace warpsweep {

struct Users {
  std::set<std::string> names;
  bool may_be_any = false;  // One of them has no name to go by, as an operator has none.
};

// Finds each declaration at file scope, and each macro, whose text passes `uses_it`, and then whatever names one of
// those. A declaration's text includes the conditions of the #if lines around it. `code` has no comments.
Users users_in(std::string_view code, const std::function<bool(std::string_view text)>& uses_it);

}  // namespace warpsweep
