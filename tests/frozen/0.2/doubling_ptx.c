/* A plugin for the emulator's PTX engine, built with the headers beside it: it stands for a binary of that release. */
#include <stddef.h>

#include "include/warpsweep/emulator_abi.h"

typedef struct problem {
  uint64_t n;
  int64_t factor;
  int32_t *in, *out;
  const ws_emulator* emulator;
} problem;

static const char ptx[] =
    ".version 8.0\n.target sm_90\n.address_size 64\n"
    ".visible .entry multiply(.param .u64 in, .param .u64 out, .param .u64 n, .param .s64 factor) {\n"
    "  .reg .pred %p<1>; .reg .b32 %r<5>; .reg .b64 %d<6>;\n"
    "  mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x; mov.u32 %r2, %tid.x;\n"
    "  mad.lo.u32 %r0, %r0, %r1, %r2; cvt.u64.u32 %d0, %r0;\n"
    "  ld.param.u64 %d1, [n]; setp.ge.u64 %p0, %d0, %d1; @%p0 ret;\n"
    "  ld.param.u64 %d2, [in]; ld.param.u64 %d3, [out]; ld.param.s64 %d4, [factor];\n"
    "  shl.b64 %d5, %d0, 2; add.u64 %d2, %d2, %d5; add.u64 %d3, %d3, %d5; cvt.u32.u64 %r3, %d4;\n"
    "  ld.global.u32 %r4, [%d2]; mul.lo.s32 %r4, %r4, %r3; st.global.u32 [%d3], %r4;\n"
    "  ret;\n}\n";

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
  const ws_buffer in = {sizeof in, WS_INPUT, WS_DEVICE_MEMORY, 4, "i32", "in", p.n, multiples, &one, NULL, 0, NULL};
  const ws_buffer out = {sizeof out, WS_OUTPUT, WS_DEVICE_MEMORY, 4, "i32", "out", p.n, NULL, NULL, NULL, 0, NULL};
  ws_status status = setup->buffer(setup->self, &in, (void**)&p.in, reason);
  if (status == WS_OK) status = setup->buffer(setup->self, &out, (void**)&p.out, reason);
  const ws_expectation doubled = {sizeof doubled, p.out, p.n, 0, 0, multiples, &two, WS_GIVEN_TOLERANCE};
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
  const void* const arguments[] = {&p->in, &p->out, &p->n, &p->factor};
  const ws_ptx_launch emulated = {.size = sizeof emulated,
                                  .grid = {launch->grid[0], 1, 1},
                                  .block = {launch->block[0], 1, 1},
                                  .kernel = {ptx, sizeof ptx - 1, "multiply"},
                                  .stream = launch->stream,
                                  .arguments = arguments};
  return p->emulator->launch_ptx(p->emulator->self, &emulated);
}

static ws_status release(void* self, ws_reason* reason) {
  (void)self, (void)reason;
  return WS_OK;
}

static void destroy(void* self) { (void)self; }

const ws_plugin* warpsweep_plugin_v1(ws_reason* reason) {
  static const ws_value two = {sizeof two, WS_INTEGER, 2, 0, NULL};
  static const ws_parameter n = {sizeof n, 0, "n", "", &two, NULL, NULL, NULL, 0};
  static const ws_parameter factor = {sizeof factor, 0, "factor", "", &two, NULL, NULL, NULL, 0};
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
  static const char* const features[] = {"emulator", "abi_1.1", "ptx_engine"};
  static const ws_plugin plugin = {sizeof plugin, 1, benchmarks, "", features, 3};
  (void)reason;
  return &plugin;
}
