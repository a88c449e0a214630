/* A plugin on abi.h alone, in C. BARE_MODE, from the environment, makes it one from the future or a faulty one. */
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <warpsweep/abi.h>

static int mode_is(const char* mode) {
  const char* set = getenv("BARE_MODE");
  return set != NULL && strcmp(set, mode) == 0;
}

static ws_status shape(const void* self, const ws_case* which, ws_shape* wanted, ws_reason* reason) {
  (void)self, (void)which, (void)wanted, (void)reason;
  return WS_SKIPPED;
}
static ws_status create(const void* self, const ws_case* which, const ws_setup* setup, void** problem,
                        ws_reason* reason) {
  (void)self, (void)which, (void)setup, (void)problem, (void)reason;
  return WS_SKIPPED;
}
static ws_status prepare(void* problem, const ws_case* which, const ws_setup* setup, ws_reason* reason) {
  return create(NULL, which, setup, &problem, reason);
}
static ws_status run(void* problem, const ws_launch* launch, ws_reason* reason) {
  (void)launch;
  return prepare(problem, NULL, NULL, reason);
}
static ws_status release(void* problem, ws_reason* reason) { return run(problem, NULL, reason); }

const ws_plugin* warpsweep_plugin_v1(ws_reason* reason) {
  static const ws_value seven = {sizeof(ws_value), WS_INTEGER, 7, 0, NULL};
  /* As a later sdk would make it: with a field that this runner has never heard of. */
  static struct {
    ws_parameter known;
    const char* added_later;
  } size = {{sizeof size, 0, "size", "", &seven, NULL, NULL, NULL}, "unknown"};
  /* As an earlier one would: what lies beyond its size is not its own. */
  static ws_variant only = {offsetof(ws_variant, knobs), 0, WS_ANY_GRID, {64, 1, 1}, "only", "", NULL, 99};
  static const ws_parameter* const params[] = {&size.known};
  static const ws_variant* const variants[] = {&only};
  static ws_benchmark benchmark = {sizeof(ws_benchmark),
                                   1,
                                   1,
                                   0,
                                   "bare",
                                   "",
                                   "",
                                   "",
                                   params,
                                   variants,
                                   NULL,
                                   NULL,
                                   shape,
                                   create,
                                   prepare,
                                   run,
                                   release,
                                   free};
  static const ws_benchmark* const benchmarks[] = {&benchmark};
  static const char* const features[] = {"abi_1.1", "time_travel"};
  static ws_plugin plugin = {sizeof(ws_plugin), 1, benchmarks, "", features, 1};

  (void)reason;
  if (mode_is("crashes")) abort();
  if (mode_is("exits")) exit(0);
  if (mode_is("unknown_flag")) only.flags = 1U << 20;
  if (mode_is("races")) benchmark.task = "transpose";
  if (mode_is("needs_more")) plugin.feature_count = 2;
  if (mode_is("first_release")) plugin.feature_count = 0;
  if (mode_is("reserved_name")) size.known.name = "device";
  if (mode_is("is_transpose")) benchmark.name = "transpose";
  return &plugin;
}
