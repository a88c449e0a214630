/* How a plugin built for the emulator reaches it. The rules of abi.h hold here too.
 *
 * Such a plugin lists the features "emulator" and "ptx_engine", and holds its kernels as PTX.
 */
#ifndef WARPSWEEP_EMULATOR_ABI_H
#define WARPSWEEP_EMULATOR_ABI_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <stdint.h>

#include "abi.h"

/* A kernel or a variable. The text lives as long as the process, and its address stands for the file. */
typedef struct ws_ptx_symbol {
  const char* ptx;
  uint64_t ptx_bytes;
  const char* name;
} ws_ptx_symbol;

typedef struct ws_ptx_launch {
  uint32_t size;
  uint32_t is_cooperative;
  uint32_t grid[3];
  uint32_t block[3];
  uint64_t shared_bytes;
  ws_ptx_symbol kernel;
  const void* stream;           /* Null for the default stream. */
  const void* const* arguments; /* Each points to one's value. */
  uint32_t cluster[3];          /* Zeros unless the launch itself asks for clusters. */
  uint32_t starts_early;        /* A dependent launch. */
} ws_ptx_launch;

/* What the stand-in writes into a CUtensorMap. Sides are in elements, and the innermost comes first. */
typedef struct ws_tensor_map {
  uint64_t address;
  uint64_t unused;     /* CUTLASS clears a bit here, for a driver's sake. */
  uint64_t strides[4]; /* In bytes, from the second side on. */
  uint32_t last_indexes[5];
  uint16_t box[5];
  uint8_t steps[5];
  uint8_t last_side;
  uint8_t type, interleave, swizzle, fills_with_nan; /* As the driver's enums number them. */
} ws_tensor_map;

/* What a cudaTextureObject_t points to. It and its texels lie in the emulator's memory. */
typedef struct ws_texture {
  const void* texels;
  uint64_t sides[3]; /* 1 for a side that it lacks. */
  uint64_t row_bytes;
  uint32_t channels, channel_bytes;
  uint32_t kind, address_modes[3]; /* As cudaChannelFormatKind and cudaTextureAddressMode number them. */
  uint32_t interpolates, has_unit_coordinates, has_unit_values;
  float border[4];
} ws_texture;

/* The emulator's services, which live as long as the process. A plugin's host code calls them one at a time. */
typedef struct ws_emulator {
  uint32_t size;
  void* self;

  void* reserved_first;
  void* (*allocate)(void* self, uint64_t bytes); /* Memory that the host may touch too. Null if there is none. */
  void (*release)(void* self, void* data);
  void* reserved[6];

  /* Returns when the grid has run. Any status but WS_OK ends the case, for a reason that the runner keeps. */
  ws_status (*launch_ptx)(void* self, const ws_ptx_launch* launch);
  ws_status (*kernel_facts)(void* self, const ws_ptx_launch* launch, ws_kernel* facts);
  void* (*find_variable)(void* self, const ws_ptx_symbol* variable); /* Null if there is none. */
  void* (*allocate_on_device)(void* self, uint64_t bytes);           /* As `allocate`, but not for the host to touch. */
  uint32_t (*memory_space)(void* self, const void* address);         /* WS_DEVICE_MEMORY, or one of its fellows. */
  /* Calls `work`, which may touch device memory, as a copy does. It does nothing once a call has failed. */
  void (*with_device_memory)(void* self, void (*work)(void* argument), void* argument);
  /* What is now on one stream or event ends before what is later put on another. Null stands for the host, and for the
   * default stream. */
  void (*order)(void* self, const void* earlier, const void* later);
  /* Skips the case. `what` is a noun, for what the emulator cannot run. */
  void (*refuse)(void* self, const char* what);
} ws_emulator;
/* NOLINTEND(modernize-*) */

#endif
