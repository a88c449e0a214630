// What every launcher that warpsweep writes has in common: choosing a kernel, loading it, and queueing its launch.
// This is C++14, and needs only CUDA's runtime, of release 12.8 or later.
#ifndef WARPSWEEP_LAUNCHING_H
#define WARPSWEEP_LAUNCHING_H

#include <cuda_runtime_api.h>

#include <atomic>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <initializer_list>
#include <mutex>

namespace warpsweep_launching {

constexpr int most_devices = 64;

inline bool is_whole(double value, double low, double high) {
  return value >= low && value <= high && value == std::floor(value);
}

// A word's index among the swept words, or -1.
inline double index_of(const char* word, std::initializer_list<const char*> words) {
  for (const char* const& known : words) {
    if (word != nullptr && std::strcmp(word, known) == 0) return static_cast<double>(&known - words.begin());
  }
  return -1;
}

inline char* address_of(const void* buffer) { return static_cast<char*>(const_cast<void*>(buffer)); }

template <class Type, class Number>
void put(char* place, Number number) {
  const Type value = static_cast<Type>(number);
  std::memcpy(place, &value, sizeof value);
}

// Runs `action` for a device until it has succeeded once.
class OncePerDevice {
 public:
  template <class Action>
  cudaError_t run(int device, Action action) {
    if (is_done_[device].load(std::memory_order_acquire)) return cudaSuccess;
    const std::lock_guard<std::mutex> lock(mutex_);
    const cudaError_t error = is_done_[device] ? cudaSuccess : action();
    is_done_[device] = error == cudaSuccess;
    return error;
  }

 private:
  std::mutex mutex_;
  std::atomic<bool> is_done_[most_devices] = {};
};

struct Gpu {
  int device, capability;
  double sms;
  char model[256];
};

inline cudaError_t current_gpu(const Gpu*& gpu) {
  static OncePerDevice once;
  static Gpu gpus[most_devices];
  int device = 0;
  if (const cudaError_t error = cudaGetDevice(&device)) return error;
  if (device >= most_devices) return cudaErrorInvalidDevice;
  gpu = &gpus[device];
  return once.run(device, [device] {
    cudaDeviceProp properties{};
    const cudaError_t error = cudaGetDeviceProperties(&properties, device);
    gpus[device] = {device, 10 * properties.major + properties.minor, double(properties.multiProcessorCount), {}};
    std::memcpy(gpus[device].model, properties.name, sizeof gpus[device].model);
    return error;
  });
}

// A kernel in its binary, which is loaded at the kernel's first launch and then kept.
struct Kernel {
  Kernel(const char* its_binary, const char* its_symbol, bool it_has_variables)
      : binary(its_binary), symbol(its_symbol), has_variables(it_has_variables) {}

  // Also lets the kernel have all the shared memory, and any cluster, that the device allows.
  cudaError_t load(const Gpu& gpu) {
    if (library == nullptr) {
      if (const cudaError_t error = cudaLibraryLoadData(&library, binary, nullptr, nullptr, 0, nullptr, nullptr, 0))
        return error;
    }
    cudaFuncAttributes attributes{};
    int most_shared = 0;
    cudaError_t error = handle == nullptr ? cudaLibraryGetKernel(&handle, library, symbol) : cudaSuccess;
    if (!error) error = cudaFuncGetAttributes(&attributes, static_cast<const void*>(handle));
    if (!error) error = cudaDeviceGetAttribute(&most_shared, cudaDevAttrMaxSharedMemoryPerBlockOptin, gpu.device);
    if (!error) {
      error = cudaKernelSetAttributeForDevice(handle, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                              most_shared - static_cast<int>(attributes.sharedSizeBytes), gpu.device);
    }
    if (!error && gpu.capability >= 90)
      error = cudaKernelSetAttributeForDevice(handle, cudaFuncAttributeNonPortableClusterSizeAllowed, 1, gpu.device);
    if (!error && has_variables) error = cudaEventCreateWithFlags(&last_launch[gpu.device], cudaEventDisableTiming);
    return error;
  }

  const char *binary, *symbol;
  // A binary has one copy of its __device__ and __constant__ variables on each GPU. So the launches that write them
  // take turns: on the host by `turn`, and on the GPU by `last_launch`.
  bool has_variables;
  std::mutex turn;
  cudaEvent_t last_launch[most_devices] = {};
  OncePerDevice loaded;
  cudaLibrary_t library = nullptr;
  cudaKernel_t handle = nullptr;
};

// The steps of one launch. After an error, the further steps do nothing.
class Steps {
 public:
  Steps(cudaStream_t stream, const Gpu& gpu, const Kernel& kernel) : stream_(stream), gpu_(&gpu), kernel_(&kernel) {}

  cudaError_t error = cudaSuccess;

  char* variable(const char* symbol) {
    void* address = nullptr;
    size_t bytes = 0;
    if (!error) error = cudaLibraryGetGlobal(&address, &bytes, kernel_->library, symbol);
    return static_cast<char*>(address);
  }

  void copy(void* to, const void* from, double bytes) {
    if (!error) error = cudaMemcpyAsync(to, from, static_cast<size_t>(bytes), cudaMemcpyDefault, stream_);
  }

  // Gives each of `count` elements these bytes, of which there are 1, 2, 4 or 8.
  void fill(char* to, double count, const char* element, size_t bytes) {
    const auto elements = static_cast<size_t>(count);
    if (error || elements == 0) return;
    if (std::memcmp(element, element + 1, bytes - 1) == 0) {
      error = cudaMemsetAsync(to, element[0], elements * bytes, stream_);
      return;
    }
    static void* const set_16 = driver_function("cuMemsetD16Async");
    static void* const set_32 = driver_function("cuMemsetD32Async");
    static void* const set_column = driver_function("cuMemsetD2D32Async");
    unsigned words[2] = {};
    std::memcpy(words, element, bytes);
    if (bytes == 2) call_driver(set_16, to, static_cast<unsigned short>(words[0]), elements, stream_for_driver());
    if (bytes == 4) call_driver(set_32, to, words[0], elements, stream_for_driver());
    for (size_t half = 0; bytes == 8 && half < 2; ++half)
      call_driver(set_column, to + 4 * half, bytes, words[half], size_t{1}, elements, stream_for_driver());
  }

  // Writes a tensor map. `numbers` are its sizes, strides, box and steps, and the rest are the driver's enums.
  void encode(char* place, char* start, unsigned sides, const double* numbers, int type, int swizzle, int promotion,
              int fill) {
    static void* const encode_tiled = driver_function("cuTensorMapEncodeTiled");
    uint64_t sizes[5] = {}, strides[5] = {};
    uint32_t box[5] = {}, steps[5] = {};
    for (unsigned i = 0; i < sides; ++i) {
      sizes[i] = static_cast<uint64_t>(numbers[i]);
      if (i > 0) strides[i - 1] = static_cast<uint64_t>(numbers[sides + i - 1]);
      box[i] = static_cast<uint32_t>(numbers[2 * sides - 1 + i]);
      steps[i] = static_cast<uint32_t>(numbers[3 * sides - 1 + i]);
    }
    alignas(64) char map[128] = {};
    call_driver(encode_tiled, +map, type, sides, start, +sizes, +strides, +box, +steps, 0, swizzle, promotion, fill);
    std::memcpy(place, map, sizeof map);
  }

  // `shape` has the sides of the grid, the block and the cluster, which are 0 if there is no cluster.
  void launch(const double (&shape)[9], double shared_bytes, bool is_cooperative, void** arguments) {
    const auto sides = [&](int at) {
      return dim3(unsigned(shape[at]), unsigned(shape[at + 1]), unsigned(shape[at + 2]));
    };
    cudaLaunchAttribute attributes[2];
    cudaLaunchConfig_t config{sides(0), sides(3), static_cast<size_t>(shared_bytes), stream_, attributes, 0};
    if (is_cooperative) {
      attributes[config.numAttrs].id = cudaLaunchAttributeCooperative;
      attributes[config.numAttrs++].val.cooperative = 1;
    }
    if (shape[6] > 0 && gpu_->capability >= 90) {
      attributes[config.numAttrs].id = cudaLaunchAttributeClusterDimension;
      attributes[config.numAttrs++].val.clusterDim = {sides(6).x, sides(6).y, sides(6).z};
    }
    if (!error) error = cudaLaunchKernelExC(&config, static_cast<const void*>(kernel_->handle), arguments);
  }

 private:
  static void* driver_function(const char* name) {
    void* function = nullptr;
    cudaGetDriverEntryPointByVersion(name, &function, 12000, cudaEnableLegacyStream, nullptr);
    return function;
  }

  template <class... Arguments>
  void call_driver(void* function, Arguments... arguments) {
    if (!error && function == nullptr) error = cudaErrorCallRequiresNewerDriver;
    if (!error) error = static_cast<cudaError_t>(reinterpret_cast<int (*)(Arguments...)>(function)(arguments...));
  }

  cudaStream_t stream_for_driver() const {
#ifdef CUDA_API_PER_THREAD_DEFAULT_STREAM
    if (stream_ == nullptr) return cudaStreamPerThread;
#endif
    return stream_;
  }

  cudaStream_t stream_;
  const Gpu* gpu_;
  const Kernel* kernel_;
};

// A problem that a caller has given. `p` has its parameters, and `whole` has them again where they are integers.
struct Problem {
  const double* p;
  const long long* whole;
  double sms;
};

// A swept problem and its winner.
struct Winner {
  const char* model;
  int capability;
  const Swept* parameters;
  Kernel& (*kernel)();
  bool (*suits)(const Problem&);
  double (*scratch_bytes)(const Problem&);
  void (*queue)(Steps&, const Problem&, const void* const* buffers, char* scratch);
};

// Finds the winner for the current GPU and a problem. The winners of the GPU's own model come first, and then those of
// other models with its compute capability. `Task` has `parameters`, `winner_count` and `winners()`.
template <class Task>
cudaError_t choose(Problem& problem, const Gpu*& gpu, const Winner*& winner) {
  if (const cudaError_t error = current_gpu(gpu)) return error;
  problem.sms = gpu->sms;
  struct Remembered {
    const Gpu* gpu;
    double parameters[Task::parameters + 1];
    const Winner* winner;
  };
  static thread_local Remembered last;
  if (last.gpu == gpu && std::memcmp(last.parameters, problem.p, sizeof last.parameters) == 0) {
    winner = last.winner;
    return cudaSuccess;
  }
  const Winner* const all = Task::winners();
  bool has_binary = false;
  for (const bool is_own_model : {true, false}) {
    const auto distance_to = [&](int i) {
      if (all[i].capability != gpu->capability || (std::strcmp(all[i].model, gpu->model) == 0) != is_own_model)
        return too_far;
      has_binary = true;
      return distance(all[i].parameters, problem.p, Task::parameters);
    };
    const int nearest =
        nearest_that_fits(Task::winner_count, distance_to, [&](int i) { return all[i].suits(problem); });
    if (nearest < 0) continue;
    last.gpu = gpu;
    std::memcpy(last.parameters, problem.p, sizeof last.parameters);
    winner = last.winner = &all[nearest];
    return cudaSuccess;
  }
  return has_binary ? cudaErrorInvalidValue : cudaErrorNoKernelImageForDevice;
}

template <class Task>
size_t scratch_bytes(Problem problem) {
  const Gpu* gpu = nullptr;
  const Winner* winner = nullptr;
  return choose<Task>(problem, gpu, winner) ? 0 : static_cast<size_t>(winner->scratch_bytes(problem));
}

// A graph that is being captured cannot wait for an event from outside, so its own order must keep its launches apart.
inline void queue_in_turn(const Winner& winner, const Problem& problem, Steps& steps, cudaStream_t stream,
                          cudaEvent_t last_launch, const void* const* buffers, char* scratch) {
  const std::lock_guard<std::mutex> lock(winner.kernel().turn);
  cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
  steps.error = cudaStreamIsCapturing(stream, &capture);
  const bool is_ordered = capture == cudaStreamCaptureStatusNone;
  if (!steps.error && is_ordered) steps.error = cudaStreamWaitEvent(stream, last_launch, 0);
  winner.queue(steps, problem, buffers, scratch);
  if (!steps.error && is_ordered) steps.error = cudaEventRecord(last_launch, stream);
}

template <class Task>
cudaError_t launch(cudaStream_t stream, Problem problem, const void* const* buffers, void* given_scratch) {
  const Gpu* gpu = nullptr;
  const Winner* winner = nullptr;
  if (const cudaError_t error = choose<Task>(problem, gpu, winner)) return error;
  Kernel& kernel = winner->kernel();
  if (const cudaError_t error = kernel.loaded.run(gpu->device, [&] { return kernel.load(*gpu); })) return error;

  void* scratch = given_scratch;
  const auto missing_bytes = scratch == nullptr ? static_cast<size_t>(winner->scratch_bytes(problem)) : 0;
  if (missing_bytes > 0) {
    if (const cudaError_t error = cudaMallocAsync(&scratch, missing_bytes, stream)) return error;
  }
  Steps steps(stream, *gpu, kernel);
  if (kernel.has_variables) {
    queue_in_turn(*winner, problem, steps, stream, kernel.last_launch[gpu->device], buffers,
                  static_cast<char*>(scratch));
  } else {
    winner->queue(steps, problem, buffers, static_cast<char*>(scratch));
  }
  const cudaError_t freed = missing_bytes > 0 ? cudaFreeAsync(scratch, stream) : cudaSuccess;
  return steps.error ? steps.error : freed;
}

}  // namespace warpsweep_launching

#endif
