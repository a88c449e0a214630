// Progress for a user's code that may rightly take long on the CPU, such as a reference or an import.
#pragma once

#include <thread>

#include "device/timer.hpp"

namespace warpsweep {

// Until the thread is stopped, calls `still_working` each second, and tells the user, ever more seldom, how long `what`
// has run, with `detail` after that. After an hour the code is taken to hang, and is left to `measure.timeout`.
std::jthread show_progress(const std::string& what, const Action& still_working,
                           const std::function<std::string()>& detail = {});

}  // namespace warpsweep
