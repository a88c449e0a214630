#include "capture/injected/pause.hpp"

#include <fcntl.h>
#include <sys/mman.h>

#include <cstring>
#include <future>
#include <thread>

#include "capture/protocol.hpp"
#include "gpu/driver.hpp"
#include "system/host.hpp"

namespace warpsweep::capture {
namespace {

constexpr std::chrono::seconds longest_wait{60};

void require_done(CUresult result, const std::string& what) {
  if (result == CUDA_SUCCESS) return;
  const char* text = "an unknown error";
  WARPSWEEP_DRIVER(cuGetErrorString, 6000)(result, &text);
  throw Refusal(what + ": " + text);
}

// Returns the launch's function. Another thread does the work, since CUPTI does not report a module that is loaded
// within a callback, and since the GPU may have work that waits for the program.
CUfunction load_and_wait_for_gpu(CUfunction handle, const std::string& work) {
  CUcontext context = nullptr;
  WARPSWEEP_DRIVER(cuCtxGetCurrent, 4000)(&context);
  std::packaged_task task([=] {
    WARPSWEEP_DRIVER(cuCtxSetCurrent, 4000)(context);
    require_done(WARPSWEEP_DRIVER(cuCtxSynchronize, 2000)(), work + " failed");
    return cuda::function_of(handle);
  });
  std::future<CUfunction> function = task.get_future();
  std::thread(std::move(task)).detach();
  if (function.wait_for(longest_wait) == std::future_status::timeout)
    throw Refusal(work + " does not end while the program waits");
  return function.get();
}

const char* block_of_arguments(void** extra) {
  for (; extra != nullptr && *extra != CU_LAUNCH_PARAM_END; extra += 2) {
    if (*extra == CU_LAUNCH_PARAM_BUFFER_POINTER)
      return static_cast<const char*>(extra[1]);  // NOLINT(performance-no-int-to-ptr)
  }
  throw Refusal("the launch has no arguments, and its kernel takes some");
}

std::vector<std::string> arguments_of(const cuda::DriverLaunch& launch, CUfunction function) {
  const auto parameter_at = WARPSWEEP_DRIVER(cuFuncGetParamInfo, 12040);
  if (parameter_at == nullptr)
    throw Refusal(
        "the driver is from before CUDA 12.4, and cannot tell a kernel's parameters; use driver 550 or later");
  std::vector<std::string> arguments;
  for (size_t offset = 0, bytes = 0; parameter_at(function, arguments.size(), &offset, &bytes) == CUDA_SUCCESS;) {
    arguments.emplace_back(launch.arguments != nullptr ? static_cast<const char*>(launch.arguments[arguments.size()])
                                                       : block_of_arguments(launch.extra) + offset,
                           bytes);
  }
  return arguments;
}

}  // namespace

// A plain `wait` would need the C++ runtime of g++ 12, which is newer than that of RHEL 9.
std::unique_lock<std::mutex> Turnstile::wait_until_open() {
  std::unique_lock lock(mutex_);
  while (is_closed_) changed_.wait_for(lock, longest_wait);
  return lock;
}

void Turnstile::enter() {
  const std::unique_lock lock = wait_until_open();
  ++inside_;
}

void Turnstile::leave() {
  const std::scoped_lock lock(mutex_);
  --inside_;
  changed_.notify_all();
}

bool Turnstile::close() {
  std::unique_lock lock = wait_until_open();
  is_closed_ = true;
  return changed_.wait_for(lock, longest_wait, [this] { return inside_ == 0; });
}

void Turnstile::open() {
  const std::scoped_lock lock(mutex_);
  is_closed_ = false;
  changed_.notify_all();
}

Pause::Pause(const cuda::DriverLaunch& launch, Channel& command, Holdings& holdings, Turnstile& turnstile)
    : command_(&command), turnstile_(&turnstile) {
  try {
    if (!turnstile.close()) throw Refusal("another thread waits for the GPU, and does not end without this launch");
    if (holdings.is_recording_graph())
      throw Refusal("the program is recording a CUDA graph meanwhile; try another --launch");
    const PausedLaunch paused = describe(launch, holdings);
    open_window();
    command.send(message_of(tags::paused, paused));
    serve();
  } catch (const std::exception& error) {
    command.send({tags::refusal, error.what()});
  }
}

Pause::~Pause() {
  if (window_ != nullptr) {
    WARPSWEEP_DRIVER(cuMemHostUnregister, 4000)(window_);
    munmap(window_, PausedProgram::most_bytes);
  }
  turnstile_->open();
}

PausedLaunch Pause::describe(const cuda::DriverLaunch& launch, Holdings& holdings) {
  CUfunction function = load_and_wait_for_gpu(handle_ = launch.handle, "the program's earlier work");
  WARPSWEEP_DRIVER(cuFuncGetModule, 11000)(&module_, function);
  PausedLaunch paused{launch.name,
                      {holdings.cubin_of(function, launch.name)},
                      {launch.grid, launch.block, launch.shared_bytes, arguments_of(launch, function),
                       launch.is_cooperative, launch.cluster}};
  if (paused.code.cubin.empty()) throw Refusal("CUPTI did not show the kernel's machine code");
  WARPSWEEP_DRIVER(cuCtxGetDevice, 2000)(&paused.ordinal);
  paused.maps = holdings.maps_in(paused.launch.arguments);
  paused.allocations = holdings.allocations(paused.ordinal);
  paused.has_textures = holdings.has_textures();
  for (const char* name : numbering_variables) {
    if (const std::string value = environment(name); !value.empty()) paused.numbering[name] = value;
  }
  for (const ProgramAllocation& allocation : paused.allocations) {
    if (allocation.place == ProgramAllocation::Place::device) readable_.push_back(allocation.range);
  }
  return paused;
}

// A window that cannot be pinned is only slower.
void Pause::open_window() {
  const Descriptor file(open(environment(window_variable).c_str(), O_RDWR | O_CLOEXEC));
  void* mapped = mmap(nullptr, PausedProgram::most_bytes, PROT_READ | PROT_WRITE, MAP_SHARED, file.get(), 0);
  if (mapped == MAP_FAILED) fail_to("open", environment(window_variable));
  window_ = mapped;
  WARPSWEEP_DRIVER(cuMemHostRegister, 6050)(window_, PausedProgram::most_bytes, 0);
}

void Pause::read(const Range& range) const {
  const auto copy = WARPSWEEP_DRIVER(cuMemcpyDtoH, 3020);
  auto* out = static_cast<char*>(window_);
  uint64_t done = range.begin;
  auto held = std::ranges::upper_bound(readable_, range.begin, {}, &Range::end);
  for (; held != readable_.end() && held->begin < range.end; ++held) {
    const Range part = held->within(range);
    std::memset(out + (done - range.begin), 0, part.begin - done);
    require_done(copy(out + (part.begin - range.begin), part.begin, part.bytes()),
                 "the program's memory cannot be read");
    done = part.end;
  }
  std::memset(out + (done - range.begin), 0, range.end - done);
}

// If the command dies, the program goes on.
void Pause::serve() {
  for (std::optional<Message> request; (request = command_->receive()) && request->tag != tags::go_on;) {
    awaits_results_ = request->tag == tags::launch;
    if (awaits_results_) return;
    Range found;
    try {
      if (request->tag == tags::read) read(value_in<Range>(*request));
    } catch (const Refusal& refusal) {
      command_->send({tags::refusal, refusal.what()});
      continue;
    }
    CUdeviceptr address = 0;
    if (size_t bytes = 0;
        request->tag == tags::variable &&
        WARPSWEEP_DRIVER(cuModuleGetGlobal, 3020)(&address, &bytes, module_, request->body.c_str()) == CUDA_SUCCESS) {
      found = {address, address + bytes};
      if (const auto place = std::ranges::lower_bound(readable_, found); place == readable_.end() || *place != found)
        readable_.insert(place, found);
    }
    command_->send(message_of(tags::reply, found));
  }
}

void Pause::show_results(CUresult result) {
  if (!std::exchange(awaits_results_, false)) return;
  try {
    require_done(result, "the driver refused the program's launch");
    load_and_wait_for_gpu(handle_, "the launch");
    command_->send(message_of(tags::reply, Range{}));
  } catch (const Refusal& refusal) {
    command_->send({tags::refusal, refusal.what()});
  }
  serve();
}

}  // namespace warpsweep::capture
