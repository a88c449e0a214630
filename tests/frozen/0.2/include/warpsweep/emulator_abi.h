/* How a plugin built for the emulator reaches it. The rules of abi.h hold here too.
 *
 * One that lists the feature "ptx_engine" holds its kernels as PTX, and uses the end of the table.
 *
 * Any other is for the source engine. It is its own kernel source compiled for the host, with a call before every basic
 * block and memory access. Its file keeps its symbol table and line numbers. Each __shared__ variable is a thread-local
 * symbol at a multiple of WS_SHARED_SLOT_BYTES, and every `extern __shared__` is another name for the one called
 * WS_DYNAMIC_SHARED_SYMBOL.
 */
#ifndef WARPSWEEP_EMULATOR_ABI_H
#define WARPSWEEP_EMULATOR_ABI_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <stdint.h>

#include "abi.h"

#define WS_SHARED_SLOT_BYTES 65536
#define WS_DYNAMIC_SHARED_SYMBOL "ws_dynamic_shared"

/* Where one host thread's threadIdx, blockIdx, blockDim and gridDim are. Each is three numbers. */
typedef struct ws_builtins {
  uint32_t size;
  uint32_t* thread_index;
  uint32_t* block_index;
  uint32_t* block_shape;
  uint32_t* grid_shape;
} ws_builtins;

typedef struct ws_emulated_launch {
  uint32_t size;
  uint32_t grid[3];
  uint32_t block[3];
  uint64_t shared_bytes;
  void (*thread)(const void* arguments); /* Runs one CUDA thread. Called on fibers, on several host threads. */
  const void* arguments;
  uint64_t argument_bytes;
  void (*find_builtins)(ws_builtins* builtins); /* For the host thread that calls it. */
} ws_emulated_launch;

/* An access is one of the first three, and any of the rest. */
enum {
  WS_LOAD = 1,
  WS_STORE = 2,
  WS_ATOMIC = 3,
  WS_VOLATILE = 4,
  WS_ALIGNED = 8,  /* The address must be a multiple of the size. */
  WS_REPLACES = 16 /* An atomic whose new value does not depend on the old. */
};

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
} ws_ptx_launch;

/* It lives as long as the process. `pc` is a return address in the kernel's code, and `frame` the stack pointer of
 * that call: together they say where a thread is, and so which threads of a warp are together. */
typedef struct ws_emulator {
  uint32_t size;
  void* self;
  /* For the host. `launch` returns when the grid has run: any status but WS_OK ends the case, for a reason that the
   * runner keeps. */
  ws_status (*launch)(void* self, const ws_emulated_launch* launch);
  void* (*allocate)(void* self, uint64_t bytes); /* Null if it cannot. */
  void (*release)(void* self, void* data);
  /* For kernels. These two come before what they announce, and host code may call them too. Its access to a
   * buffer in device memory is a finding. */
  void (*basic_block)(const void* pc, const void* frame);
  void (*access)(const void* pc, const void* frame, const void* address, uint64_t bytes, uint32_t kind);
  /* Waits for the whole block, and counts the threads whose predicate holds. */
  uint32_t (*barrier)(const void* pc, int32_t predicate);
  /* Waits for the lanes in *mask, and drops from it those that have exited. Gives each lane's value, by lane. */
  const uint64_t* (*exchange)(const void* pc, uint32_t* mask, uint64_t value);
  uint32_t (*active_mask)(const void* pc, const void* frame);
  void (*fence)(void);
  /* For the host code of a plugin that holds PTX, one call at a time. They end the case as `launch` does. */
  ws_status (*launch_ptx)(void* self, const ws_ptx_launch* launch);
  ws_status (*kernel_facts)(void* self, const ws_ptx_launch* launch, ws_kernel* facts);
  void* (*find_variable)(void* self, const ws_ptx_symbol* variable); /* Null if there is none. */
  void* (*allocate_on_device)(void* self, uint64_t bytes);           /* As `allocate`, but not for the host to touch. */
  uint32_t (*memory_space)(void* self, const void* address);         /* WS_DEVICE_MEMORY, or one of its fellows. */
  /* Calls `work`, which may touch device memory, as a copy does. */
  void (*with_device_memory)(void* self, void (*work)(void* argument), void* argument);
  /* What is now on one stream or event ends before what is later put on another. Null stands for the host, and for the
   * default stream. */
  void (*order)(void* self, const void* earlier, const void* later);
  /* Skips the case. `what` is a noun, for what the emulator cannot run. */
  void (*refuse)(void* self, const char* what);
} ws_emulator;
/* NOLINTEND(modernize-*) */

#endif
