/* Stands in for libcuda.so.1 of driver 535, which is CUDA 12.2's. Like any driver, it refuses to look a function up at
   a later version than its own. Its one function gives the size of a page. */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { driver_version = 12020, invalid_value = 1 };

static int get_granularity(size_t* bytes, const void* properties, int option) {
  (void)properties, (void)option;
  *bytes = (size_t)2 << 20;
  return 0;
}

int cuGetProcAddress_v2(const char* name, int (**function)(size_t*, const void*, int), int version, uint64_t flags,
                        void* status) {
  (void)flags, (void)status;
  if (version > driver_version) return invalid_value;
  *function = strcmp(name, "cuMemGetAllocationGranularity") == 0 ? get_granularity : NULL;
  return 0;
}
