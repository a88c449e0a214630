/* Stands in for CUPTI on a machine whose driver lets only administrators profile. */
enum { insufficient_privileges = 35 };

int cuptiProfilerInitialize(void* parameters) {
  (void)parameters;
  return insufficient_privileges;
}
