/* What crosses between the runner and the library of a `host` or `cpu` variant. Nothing here is for authors.
 *
 * The runner links such a library itself, with the harness of its own release, so this table may change freely. A
 * loaded library serves one case.
 */
#ifndef WARPSWEEP_HARNESS_ABI_H
#define WARPSWEEP_HARNESS_ABI_H
/* NOLINTBEGIN(modernize-*): this header is C. */

#include "abi.h"

/* A __device__ or __constant__ variable of the library's. The name is mangled. */
typedef struct ws_library_variable {
  const char* name;
  void* data;
  uint64_t bytes;
  uint32_t is_constant;
} ws_library_variable;

typedef struct ws_harness {
  /* Comes first. The variables last as long as the process. */
  ws_status (*start)(const ws_device* device, const ws_library_variable** variables, uint64_t* count,
                     ws_reason* reason);
  /* Runs the spec's `prepare`. `words` hold the values that the generated code takes. What `prepare` allocates with
   * cudaMalloc becomes scratch of `setup`, unless that is null. */
  ws_status (*prepare)(const ws_setup* setup, const uint64_t* words, ws_reason* reason);
  /* Runs the variant's statements. Unless the launch `is_timed`, what they allocate starts as poison. */
  ws_status (*run)(uint32_t is_timed, ws_reason* reason);
  /* Destroys what `prepare` declared. */
  ws_status (*release)(ws_reason* reason);
} ws_harness;

/* NOLINTEND(modernize-*) */
#endif
