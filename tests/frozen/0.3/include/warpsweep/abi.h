/* Everything that crosses between the runner and a plugin. Plain C11; authors use plugin.cuh instead.
 *
 * These rules keep a built plugin working with later runners:
 *  - A struct starts with its own size, grows only at its end and is never an element of an array.
 *    A field that lies beyond the size reads as zero.
 *  - No exception crosses. A function that can fail returns a ws_status and fills in a ws_reason.
 *  - What a plugin describes lives as long as the plugin. Any other pointer is good only during the call that
 *    passes it, unless its comment says more.
 *  - Calls come from one thread, except ws_fill.
 *  - A runner refuses a flag, kind or other enumerated value that it does not know.
 */
#ifndef WARPSWEEP_ABI_H
#define WARPSWEEP_ABI_H

/* NOLINTBEGIN(modernize-*): this header is C. */
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

struct CUstream_st;
struct ws_emulator;

/* ---- Outcomes ---- */

typedef int32_t ws_status;
enum {
  WS_OK = 0,
  WS_SKIPPED = 1,       /* The case cannot apply. */
  WS_WRONG = 2,         /* A check found a wrong answer. */
  WS_FAILED = 3,        /* A CUDA error or an exception. */
  WS_UNUSABLE = 4,      /* The plugin was built for another GPU or a newer driver. The run stops, with no record. */
  WS_OUT_OF_MEMORY = 5, /* A skip. If earlier cases may have leaked memory, the case is first tried in a new process. */
  WS_NEEDS_GPU = 6      /* A skip on the emulator, which leaves a claim about the case unjudged. */
};

typedef struct ws_reason {
  uint32_t size;
  char text[1020]; /* UTF-8, ended by a zero. */
} ws_reason;

/* ---- Descriptions ---- */

enum { WS_INTEGER = 1, WS_REAL = 2, WS_WORD = 3 };

typedef struct ws_value {
  uint32_t size;
  uint32_t kind; /* Which one of the next three fields holds the value. */
  int64_t integer;
  double real;
  const char* word;
} ws_value;

/* A file parameter's values are words that name an array for ws_setup.array. Its preset is a path, or empty. */
enum { WS_FILE_PARAMETER = 1 };

/* A parameter of a benchmark, or a knob of a variant. All its values have the kind of `preset`. */
typedef struct ws_parameter {
  uint32_t size;
  uint32_t choice_count; /* 0 allows any number from min to max. */
  const char* name;
  const char* help;
  const ws_value* preset;
  const ws_value* min; /* Null: no bound. */
  const ws_value* max;
  const ws_value* const* choices;
  uint32_t flags;
} ws_parameter;

enum { WS_ANY_GRID = 0, WS_COVERING_GRID = 1, WS_OWN_SHAPE = 2 };
enum {
  WS_YARDSTICK = 1,     /* Computes another answer: shown, never ranked. */
  WS_GPU_ONLY = 2,      /* The emulator cannot run it. */
  WS_WAITS_ON_HOST = 4, /* Synchronises with, or works on, the host: timed with no gate. */
  WS_TIMELINE = 8,      /* A further launch records when each of its kernels and copies ran. */
  WS_REFERENCE = 16     /* What it leaves is the right answer for each result that has no other. */
};

typedef struct ws_variant {
  uint32_t size;
  uint32_t flags;
  uint32_t launch_kind;
  uint32_t block[3]; /* The default. */
  const char* name;
  const char* help;
  const ws_parameter* const* knobs;
  uint64_t knob_count;
} ws_variant;

typedef struct ws_metric {
  uint32_t size;
  const char* name;
  const char* help;
} ws_metric;

/* ---- Launching ---- */

typedef struct ws_device {
  uint32_t size;
  int32_t ordinal;             /* For cudaSetDevice. */
  uint32_t compute_capability; /* 90 for sm_90. */
  uint32_t sms;
  uint64_t l2_bytes;
  uint64_t shared_bytes_per_block;    /* The most that a kernel can ask for. */
  const struct ws_emulator* emulator; /* Null on a GPU. See emulator_abi.h. */
} ws_device;

/* A kernel's role. The variant's main kernel is the first one with the highest. */
enum { WS_HELPER_KERNEL = 0, WS_SWEPT_KERNEL = 1, WS_MAIN_KERNEL = 2 };

/* A launch that is about to happen. Only the plugin's own CUDA runtime knows these facts. */
typedef struct ws_kernel {
  uint32_t size;
  uint32_t role;
  uint32_t grid[3];
  uint32_t block[3];
  uint32_t max_threads; /* In a block, as its registers and launch bounds allow. */
  uint32_t registers;
  uint64_t shared_bytes; /* Static and dynamic. */
  uint64_t local_bytes;
  uint64_t blocks_per_sm;
} ws_kernel;

typedef struct ws_launch {
  uint32_t size;
  uint32_t grid[3];
  uint32_t block[3];
  uint64_t shared_bytes;
  /* The same from `create` to `destroy`, so a library's handle may keep it. Work on CUDA's legacy default stream is
   * ordered with it. */
  struct CUstream_st* stream;
  const ws_device* device; /* Lives as long as the process. */
  void* self;
  /* A stream that starts where `stream` started, and is joined to it before the time stops. */
  ws_status (*side_stream)(void* self, uint32_t index, struct CUstream_st** stream, ws_reason* reason);
  /* Makes later work on `later` wait for the work now queued on `earlier`. */
  ws_status (*order)(void* self, struct CUstream_st* earlier, struct CUstream_st* later, ws_reason* reason);
  /* Call before each kernel launch, and do not launch unless it gives WS_OK. Null while timing. */
  ws_status (*announce)(void* self, const ws_kernel* kernel, ws_reason* reason);
  /* Call with a label before queuing each kernel or copy, and with null after. A kernel's label may be its mangled
   * name. Null unless a timeline is being taken. */
  ws_status (*mark)(void* self, struct CUstream_st* stream, const char* label, ws_reason* reason);
} ws_launch;

/* ---- Setting up a problem or a case ---- */

/* Writes elements [first, first + count) to host memory. Called from several threads at once, in any order. */
typedef ws_status (*ws_fill)(const void* source, uint64_t first, uint64_t count, void* out, ws_reason* reason);
/* Runs after a launch has finished. A check gives WS_OK or WS_WRONG; a metric writes `value`. */
typedef ws_status (*ws_probe)(void* closure, const ws_launch* launch, double* value, ws_reason* reason);

enum { WS_INPUT = 0, WS_OUTPUT = 1, WS_INOUT = 2, WS_SCRATCH = 3 };
enum { WS_DEVICE_MEMORY = 0, WS_PINNED_MEMORY = 1, WS_PAGEABLE_MEMORY = 2 };

/* A number within an element: a component of a vector, or a member of a struct. */
typedef struct ws_member {
  uint32_t size;
  uint32_t offset;
  uint32_t bytes;
  const char* type; /* "f32", "u8"... */
} ws_member;

typedef struct ws_buffer {
  uint32_t size;
  uint32_t role;
  uint32_t space;
  uint32_t element_bytes;
  const char* element_type; /* "f32", "u8"... A type that the runner does not know is compared bit for bit. */
  const char* name;         /* May be empty. */
  uint64_t count;
  ws_fill fill; /* The first contents of an input or inout. */
  const void* source;
  /* With no members, `element_type` says what an element is. */
  const ws_member* const* members;
  uint64_t member_count;
  const uint8_t* value_bits; /* For each byte of an element, the bits that are not padding. Null: all. */
} ws_buffer;

enum { WS_GIVEN_TOLERANCE = 0, WS_USUAL_TOLERANCE = 1 };

/* A real passes when |actual - expected| <= absolute + relative * |expected|, and so does an integer in an element
 * that has no real. Any other bits must be the same.
 * NaN passes only where it is expected: with a tolerance of zero, or, in any element but one f32 or f64, if it has
 * the same bits. */
typedef struct ws_expectation {
  uint32_t size;
  const void* data; /* The first element to compare, in an output or inout. */
  uint64_t count;
  double absolute;
  double relative;
  ws_fill fill; /* Null in `create` stands for the reference variant's answer. */
  const void* source;
  uint32_t tolerance; /* The usual one is the runner's choice for each type of real. */
} ws_expectation;

/* Sets each of `count` bytes to 1 if that element is compared, and otherwise to 0. It is called once, after `create` or
 * `prepare` has returned. Meanwhile each output and inout holds its right answer. */
typedef ws_status (*ws_select)(void* closure, uint8_t* is_compared, uint64_t count, ws_reason* reason);

/* How a buffer is held to its right answer, wherever that answer comes from. */
typedef struct ws_comparing {
  uint32_t size;
  const void* data;   /* Within an output or inout. */
  double matched;     /* The share of the elements that must pass. */
  uint64_t unordered; /* Each stretch of so many elements may be in any order. 0: none. 1: the whole. */
  ws_select only;     /* Null: every element is compared. */
  void* closure;
  uint64_t equal_nan; /* Not 0: any NaN passes where NaN is expected. */
} ws_comparing;

enum { WS_THROUGH_MEMORY = 0, WS_THROUGH_LINK = 1, WS_THROUGH_LINK_BOTH_WAYS = 2 };

/* What one launch must do. Zero means not counted. */
typedef struct ws_work {
  uint32_t size;
  uint32_t path; /* Whether the bytes go through device memory, or the link to the host. */
  uint64_t items;
  uint64_t bytes;
  uint64_t flops;
} ws_work;

/* The numbers of a data file, in C order. They last as long as the buffers of the same ws_setup. */
typedef struct ws_array {
  uint32_t size;
  uint32_t rank;
  const char* element_type; /* "f32", "u8"... */
  const uint64_t* shape;
  uint64_t count;
  const void* data;
} ws_array;

/* What is made in `create` lasts for the problem, and what is made in `prepare` for the case; closures must too.
 * A case's work replaces the problem's, and so do its expectations and checks, buffer by buffer. */
typedef struct ws_setup {
  uint32_t size;
  uint64_t seed;
  const ws_launch* launch; /* For untimed work. In `prepare` it has the case's shape. */
  void* self;
  ws_status (*buffer)(void* self, const ws_buffer* buffer, void** data, ws_reason* reason);
  ws_status (*expect)(void* self, const ws_expectation* expectation, ws_reason* reason);
  ws_status (*check)(void* self, const void* data, ws_probe probe, void* closure, ws_reason* reason);
  ws_status (*metric)(void* self, const char* name, ws_probe probe, void* closure, ws_reason* reason);
  ws_status (*work)(void* self, const ws_work* work, ws_reason* reason);
  ws_status (*unverified)(void* self, const char* why, ws_reason* reason);
  /* Has `fill` write each of `count` costly elements to `out`, on all the cores that the runner may use. */
  ws_status (*tabulate)(void* self, ws_fill fill, const void* source, uint64_t count, uint32_t element_bytes, void* out,
                        ws_reason* reason);
  /* Names a __device__ variable of the plugin's, which is then held to the rules for scratch. */
  ws_status (*variable)(void* self, const char* name, void* data, uint64_t bytes, ws_reason* reason);
  /* `name` is the value of a file parameter. */
  ws_status (*array)(void* self, const char* name, ws_array* array, ws_reason* reason);
  ws_status (*compare)(void* self, const ws_comparing* comparing, ws_reason* reason);
  /* Gives an input or inout other first contents, such as pointers to buffers that were added after it. */
  ws_status (*refill)(void* self, const void* data, ws_fill fill, const void* source, ws_reason* reason);
} ws_setup;

/* ---- Benchmarks ---- */

typedef struct ws_case {
  uint32_t size;
  uint32_t variant;
  const ws_value* const* params; /* In the order of their descriptions. */
  const ws_value* const* knobs;
} ws_case;

typedef struct ws_shape {
  uint32_t size;
  uint32_t block[3]; /* Given. */
  uint64_t grid[3];  /* The `auto` grid. Left at zero, it is one thread for each item of work. */
  uint64_t shared_bytes;
  uint32_t has_grid; /* The variant worked `grid` out, so a side of zero is a mistake. */
} ws_shape;

/* Benchmarks of one name and different dtypes are one benchmark with a `dtype` parameter. */
typedef struct ws_benchmark {
  uint32_t size;
  uint32_t param_count;
  uint32_t variant_count;
  uint32_t metric_count;
  const char* name;
  const char* help;
  const char* task;  /* Empty: the benchmark's own name. */
  const char* dtype; /* Empty: it has no `dtype` parameter. */
  const ws_parameter* const* params;
  const ws_variant* const* variants;
  const ws_metric* const* metrics;
  const void* self;
  /* Makes no CUDA call. */
  ws_status (*shape)(const void* self, const ws_case* which, ws_shape* shape, ws_reason* reason);
  /* Sets up the problem of `which`, ignoring its variant and knobs. */
  ws_status (*create)(const void* self, const ws_case* which, const ws_setup* setup, void** problem, ws_reason* reason);
  /* One `prepare`, any number of `run`s and one `release` make a case. `release` follows a `prepare` that gave any
   * status; only when the process is about to end, after a failure, is it left out. */
  ws_status (*prepare)(void* problem, const ws_case* which, const ws_setup* setup, ws_reason* reason);
  ws_status (*run)(void* problem, const ws_launch* launch, ws_reason* reason);
  ws_status (*release)(void* problem, ws_reason* reason);
  void (*destroy)(void* problem);
} ws_benchmark;

typedef struct ws_plugin {
  uint32_t size;
  uint32_t benchmark_count;
  const ws_benchmark* const* benchmarks;
  const char* built_for; /* For messages: "CUDA 13.0, architectures 750,900". */
  /* A runner that lacks one of these refuses the plugin. It lists its device kind, "cuda" or "emulator", and
   * "abi_1.1", which says that it gives its elements' members and its variables. */
  const char* const* features;
  uint64_t feature_count;
} ws_plugin;

/* The only export. Makes no CUDA call. Returns null, with a reason, if the plugin cannot describe itself. */
__attribute__((visibility("default"))) const ws_plugin* warpsweep_plugin_v1(ws_reason* reason);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*) */

#endif
