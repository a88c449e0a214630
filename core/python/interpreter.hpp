// The Python that has loaded this library, in a process that runs cases.
#pragma once

#include <string>

namespace warpsweep {

// A method of warpsweep_host/variants.py. It takes JSON, and gives JSON that lasts until the next call, or null.
using PythonCallback = const char* (*)(const char* method, const char* argument);

void set_python_callback(PythonCallback callback);
bool is_within_python();

// Returns the method's reply, which may be empty. Throws CaseEnded if the method raised an exception. Python's other
// threads run only during these calls, so none can finish a variant's work outside its time.
std::string call_python(const char* method, const std::string& argument);

}  // namespace warpsweep
