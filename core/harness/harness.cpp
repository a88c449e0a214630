// Runs the generated function. That function is the spec's `prepare`, and then a call back with the variant's
// statements as a closure. It has a stack of its own, and is held at that call until the case ends, so that what
// `prepare` declares stays alive between launches.

#include <sys/mman.h>
#include <ucontext.h>

#include <utility>

#include "state.hpp"

using Statements = void (*)(void* closure);
extern "C" void ws_generated(const uint64_t* words, void (*ready)(Statements, void* closure));
// The stand-in defines this function, and CUDA's own runtime does not.
extern "C" __attribute__((weak, visibility("hidden"))) void ws_use_emulator(const ws_device* device);
extern "C" cudaError_t __real_cudaSetDevice(int ordinal);

namespace ws::harness {
namespace {

// An error check's macro commonly calls exit(). The user's frames are then abandoned, not unwound.
template <class Body>
void run_users_code(const Body& body) {
  std::jmp_buf landing;
  const auto forget_landing = [] { exit_landing = nullptr; };
  exceeded_limit.reset();
  try {
    if (setjmp(landing) != 0) {
      const cudaError_t error = cudaGetLastError();
      throw Error(WS_FAILED,
                  "it called exit(" + std::to_string(exit_status) + ")" +
                      (error == cudaSuccess ? "" : std::string(" after a CUDA error: ") + cudaGetErrorString(error)));
    }
    exit_landing = &landing;
    body();
    forget_landing();
    cuda(cudaGetLastError());
  } catch (...) {
    forget_landing();
    if (exceeded_limit) throw Error(*exceeded_limit);
    throw;
  }
}

class HeldFunction {
 public:
  // Runs the function up to its call back.
  ws_status start(const uint64_t* words, ws_reason* reason) {
    own_stack_ = mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    if (own_stack_ == MAP_FAILED) return detail::guarded(reason, [] { throw std::bad_alloc(); });
    words_ = words;
    getcontext(&own_);
    own_.uc_stack = {own_stack_, 0, stack_bytes};
    own_.uc_link = &runner_;
    makecontext(
        &own_, [] { the().run(); }, 0);
    return resume(reason);
  }

  void run_statements() const {
    if (statements_ == nullptr) throw std::logic_error("`prepare` has returned early");
    statements_(closure_);
  }

  ws_status finish(ws_reason* reason) {
    return std::exchange(statements_, nullptr) != nullptr ? resume(reason) : WS_OK;
  }

  static HeldFunction& the() {
    static HeldFunction function;
    return function;
  }

 private:
  static constexpr size_t stack_bytes = 8 << 20;

  ws_status resume(ws_reason* reason) {
    status_ = WS_OK;
    swapcontext(&runner_, &own_);
    if (status_ != WS_OK) *reason = reason_;
    if (statements_ == nullptr) munmap(own_stack_, stack_bytes);
    return status_;
  }

  void run() {
    status_ = detail::guarded(&reason_, [this] {
      run_users_code(
          [this] { ws_generated(words_, [](Statements given, void* closure) { the().hold(given, closure); }); });
    });
  }

  void hold(Statements statements, void* closure) {
    cuda(cudaGetLastError());
    statements_ = statements;
    closure_ = closure;
    std::jmp_buf* const landing = std::exchange(exit_landing, nullptr);
    swapcontext(&own_, &runner_);
    exit_landing = landing;
  }

  ucontext_t runner_{}, own_{};
  void* own_stack_ = nullptr;
  const uint64_t* words_ = nullptr;
  Statements statements_ = nullptr;
  void* closure_ = nullptr;
  ws_status status_ = WS_OK;
  ws_reason reason_{sizeof(ws_reason), {}};
};

ws_status start_library(const ws_device* device, const ws_library_variable** variables, uint64_t* count,
                        ws_reason* reason) {
  return detail::guarded(reason, [&] {
    if (&ws_use_emulator != nullptr) ws_use_emulator(device);
    cudaGetLastError();  // The runtime is shared with earlier cases.
    cuda(__real_cudaSetDevice(device->ordinal));
    std::vector<ws_library_variable>& all = registered_variables();
    for (ws_library_variable& variable : all) {
      if (cudaGetSymbolAddress(&variable.data, variable.data) != cudaSuccess) variable.data = nullptr;
    }
    cudaGetLastError();
    std::erase_if(all, [](const ws_library_variable& dropped) { return dropped.data == nullptr; });
    *variables = all.data();
    *count = all.size();
  });
}

ws_status prepare_variant(const ws_setup* setup, const uint64_t* words, ws_reason* reason) {
  preparing = setup;
  const ws_status status = HeldFunction::the().start(words, reason);
  preparing = nullptr;
  return status;
}

ws_status run_variant(uint32_t is_timed, ws_reason* reason) {
  poisons_allocations = is_timed == 0;
  return detail::guarded(reason, [] { run_users_code([] { HeldFunction::the().run_statements(); }); });
}

ws_status release_variant(ws_reason* reason) { return HeldFunction::the().finish(reason); }

}  // namespace
}  // namespace ws::harness

extern "C" __attribute__((visibility("default"))) const ws_harness* warpsweep_harness_v1() {
  using namespace ws::harness;
  static constexpr ws_harness table{start_library, prepare_variant, run_variant, release_variant};
  return &table;
}
