#include "entries.hpp"

#include "worker/worker.hpp"

void warpsweep_attach_python_v1(warpsweep::PythonCallback callback) { warpsweep::set_python_callback(callback); }

void warpsweep_worker_v1(int socket, const char* argument) {
  warpsweep::serve_within_python(warpsweep::Channel(warpsweep::Descriptor(socket)), argument);
}
