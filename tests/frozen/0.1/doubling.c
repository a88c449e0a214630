/* A plugin for the emulator, built with the headers beside it: it stands for a binary of that release. */
#include <stddef.h>

#include "include/warpsweep/emulator_abi.h"

_Thread_local uint32_t threadIdx[3], blockIdx[3], blockDim[3], gridDim[3];

typedef struct problem {
  uint64_t n;
  int64_t factor;
  int32_t *in, *out;
  const ws_emulator* emulator;
} problem;

static void find_builtins(ws_builtins* builtins) {
  builtins->thread_index = threadIdx;
  builtins->block_index = blockIdx;
  builtins->block_shape = blockDim;
  builtins->grid_shape = gridDim;
}

__attribute__((noinline)) static void report(const problem* p, const int32_t* address, uint32_t kind) {
  p->emulator->basic_block(__builtin_return_address(0), __builtin_dwarf_cfa());
  p->emulator->access(__builtin_return_address(0), __builtin_dwarf_cfa(), address, sizeof *address, kind);
}

static void kernel(const void* arguments) {
  const problem* p = arguments;
  const uint64_t i = (uint64_t)blockIdx[0] * blockDim[0] + threadIdx[0];
  if (i >= p->n) return;
  report(p, p->in + i, WS_LOAD);
  report(p, p->out + i, WS_STORE);
  p->out[i] = (int32_t)p->factor * p->in[i];
}

static ws_status multiples(const void* factor, uint64_t first, uint64_t count, void* out, ws_reason* reason) {
  (void)reason;
  for (uint64_t i = 0; i < count; ++i) ((int32_t*)out)[i] = *(const int32_t*)factor * (int32_t)(first + i);
  return WS_OK;
}

static ws_status shape(const void* self, const ws_case* which, ws_shape* wanted, ws_reason* reason) {
  (void)self, (void)reason;
  wanted->grid[0] = ((uint64_t)which->params[0]->integer + wanted->block[0] - 1) / wanted->block[0];
  wanted->grid[1] = wanted->grid[2] = 1;
  return WS_OK;
}

static ws_status create(const void* self, const ws_case* which, const ws_setup* setup, void** made, ws_reason* reason) {
  static const int32_t one = 1, two = 2;
  static problem p;
  (void)self;
  p.n = (uint64_t)which->params[0]->integer;
  p.emulator = setup->launch->device->emulator;
  *made = &p;
  const ws_buffer in = {sizeof in, WS_INPUT, WS_DEVICE_MEMORY, 4, "i32", "in", p.n, multiples, &one};
  const ws_buffer out = {sizeof out, WS_OUTPUT, WS_DEVICE_MEMORY, 4, "i32", "out", p.n, NULL, NULL};
  ws_status status = setup->buffer(setup->self, &in, (void**)&p.in, reason);
  if (status == WS_OK) status = setup->buffer(setup->self, &out, (void**)&p.out, reason);
  const ws_expectation doubled = {sizeof doubled, p.out, p.n, 0, 0, multiples, &two};
  return status == WS_OK ? setup->expect(setup->self, &doubled, reason) : status;
}

static ws_status prepare(void* self, const ws_case* which, const ws_setup* setup, ws_reason* reason) {
  problem* p = self;
  p->factor = which->knobs[0]->integer;
  const ws_work work = {sizeof work, WS_THROUGH_MEMORY, p->n, 8 * p->n, 0};
  return setup->work(setup->self, &work, reason);
}

static ws_status run(void* self, const ws_launch* launch, ws_reason* reason) {
  (void)reason;
  const problem* p = self;
  const ws_emulated_launch emulated = {
      sizeof emulated, {launch->grid[0], 1, 1}, {launch->block[0], 1, 1}, 0, kernel, p, sizeof *p, find_builtins};
  return p->emulator->launch(p->emulator->self, &emulated);
}

static ws_status release(void* self, ws_reason* reason) {
  (void)self, (void)reason;
  return WS_OK;
}

static void destroy(void* self) { (void)self; }

const ws_plugin* warpsweep_plugin_v1(ws_reason* reason) {
  static const ws_value two = {sizeof two, WS_INTEGER, 2, 0, NULL};
  static const ws_parameter n = {sizeof n, 0, "n", "", &two, NULL, NULL, NULL};
  static const ws_parameter factor = {sizeof factor, 0, "factor", "", &two, NULL, NULL, NULL};
  static const ws_parameter *const params[] = {&n}, *const knobs[] = {&factor};
  static const ws_variant only = {sizeof only, 0, WS_COVERING_GRID, {64, 1, 1}, "only", "", knobs, 1};
  static const ws_variant* const variants[] = {&only};
  static const ws_benchmark benchmark = {.size = sizeof benchmark,
                                         .param_count = 1,
                                         .variant_count = 1,
                                         .name = "doubling",
                                         .params = params,
                                         .variants = variants,
                                         .shape = shape,
                                         .create = create,
                                         .prepare = prepare,
                                         .run = run,
                                         .release = release,
                                         .destroy = destroy};
  static const ws_benchmark* const benchmarks[] = {&benchmark};
  static const char* const features[] = {"emulator"};
  static const ws_plugin plugin = {sizeof plugin, 1, benchmarks, "", features, 1};
  (void)reason;
  return &plugin;
}
