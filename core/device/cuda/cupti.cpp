#include "device/cuda/cupti.hpp"

#ifndef WARPSWEEP_CUPTI_FOLDER

std::vector<std::vector<double>> warpsweep::cuda::profile_kernels(int /*ordinal*/,
                                                                  const std::vector<std::string>& /*metrics*/,
                                                                  const Action& /*launch*/) {
  throw CountersRefused("this warpsweep was built without CUPTI");
}

#else

#include <cupti_profiler_host.h>
#include <cupti_profiler_target.h>
#include <cupti_range_profiler.h>
#include <cupti_target.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace warpsweep::cuda {
namespace {

constexpr size_t most_kernels = 256;

template <class Function>
Function* find_in_cupti(const char* name) {
  static void* const library = [] {
    const std::string file = fmt::format("libcupti.so.{}", CUDA_VERSION / 1000);
    void* found = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    return found != nullptr ? found : dlopen((WARPSWEEP_CUPTI_FOLDER "/" + file).c_str(), RTLD_NOW | RTLD_LOCAL);
  }();
  void* function = library == nullptr ? nullptr : dlsym(library, name);
  if (function == nullptr)
    throw CountersRefused("CUPTI was not found; add the toolkit's library folder to LD_LIBRARY_PATH");
  return reinterpret_cast<Function*>(function);
}

template <class Parameters>
Parameters call_cupti(const char* name, Parameters parameters) {
  const CUptiResult result = find_in_cupti<CUptiResult(Parameters*)>(name)(&parameters);
  if (result == CUPTI_SUCCESS) return parameters;
  if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES)
    throw CountersRefused(
        "this user may not read them (the driver's NVreg_RestrictProfilingToAdminUsers); the emulator counts the same");
  const char* text = "an unknown error";
  find_in_cupti<decltype(cuptiGetResultString)>("cuptiGetResultString")(result, &text);
  throw CountersRefused(fmt::format("{} gave {}", name, text));
}

// Every function takes one struct, which starts with its size and holds its results too.
#define CALL(function, Parameters, ...) \
  call_cupti(#function, Parameters{.structSize = Parameters##_STRUCT_SIZE, __VA_ARGS__})

// A destructor has nobody to tell of a failure.
template <class Body>
void quietly(const Body& body) noexcept {
  try {
    body();
  } catch (const CountersRefused&) {
  }
}

// Knows the chip's metrics, and turns raw counts into their values.
class Evaluator {
 public:
  explicit Evaluator(int ordinal) {
    CALL(cuptiProfilerInitialize, CUpti_Profiler_Initialize_Params);
    const char* chip =
        CALL(cuptiDeviceGetChipName, CUpti_Device_GetChipName_Params, .deviceIndex = static_cast<size_t>(ordinal))
            .pChipName;
    available_.resize(CALL(cuptiProfilerGetCounterAvailability, CUpti_Profiler_GetCounterAvailability_Params)
                          .counterAvailabilityImageSize);
    CALL(cuptiProfilerGetCounterAvailability, CUpti_Profiler_GetCounterAvailability_Params,
         .counterAvailabilityImageSize = available_.size(), .pCounterAvailabilityImage = available_.data());
    host_ = CALL(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params,
                 .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip,
                 .pCounterAvailabilityImage = available_.data())
                .pHostObject;
  }
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  ~Evaluator() {
    quietly(
        [&] { CALL(cuptiProfilerHostDeinitialize, CUpti_Profiler_Host_Deinitialize_Params, .pHostObject = host_); });
  }

  [[nodiscard]] std::vector<uint8_t> configure(std::vector<const char*>& names) const {
    for (const char* name : names) {
      try {
        CALL(cuptiProfilerHostGetMetricProperties, CUpti_Profiler_Host_GetMetricProperties_Params, .pHostObject = host_,
             .pMetricName = name);
      } catch (const CountersRefused&) {
        throw CountersRefused(
            fmt::format("this GPU has no counter `{}`; `ncu --query-metrics-mode all` lists them", name));
      }
    }
    CALL(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params, .pHostObject = host_,
         .ppMetricNames = names.data(), .numMetrics = names.size());
    std::vector<uint8_t> image(
        CALL(cuptiProfilerHostGetConfigImageSize, CUpti_Profiler_Host_GetConfigImageSize_Params, .pHostObject = host_)
            .configImageSize);
    CALL(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params, .pHostObject = host_,
         .configImageSize = image.size(), .pConfigImage = image.data());
    return image;
  }

  [[nodiscard]] std::vector<double> evaluate(const std::vector<uint8_t>& counts, size_t kernel,
                                             std::vector<const char*>& names) const {
    std::vector<double> values(names.size());
    CALL(cuptiProfilerHostEvaluateToGpuValues, CUpti_Profiler_Host_EvaluateToGpuValues_Params, .pHostObject = host_,
         .pCounterDataImage = counts.data(), .counterDataImageSize = counts.size(), .rangeIndex = kernel,
         .ppMetricNames = names.data(), .numMetrics = names.size(), .pMetricValues = values.data());
    return values;
  }

 private:
  std::vector<uint8_t> available_;  // The host object goes on reading it.
  CUpti_Profiler_Host_Object* host_ = nullptr;
};

struct Configured {
  Configured(int ordinal, std::vector<const char*>& names) : evaluator(ordinal), config(evaluator.configure(names)) {}
  Evaluator evaluator;
  std::vector<uint8_t> config;
};

CUcontext current_context() {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
  CUcontext context = nullptr;
  reinterpret_cast<decltype(&cuCtxGetCurrent)>(dlsym(driver, "cuCtxGetCurrent"))(&context);
  return context;
}

// Holds the counters only while it lives, so that no timed launch runs under it.
class Profiler {
 public:
  Profiler()
      : profiler_(CALL(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable_Params, .ctx = current_context())
                      .pRangeProfilerObject) {}
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;
  ~Profiler() {
    quietly([&] {
      CALL(cuptiRangeProfilerDisable, CUpti_RangeProfiler_Disable_Params, .pRangeProfilerObject = profiler_);
    });
  }

  const std::vector<uint8_t>& count(const std::vector<uint8_t>& config, std::vector<const char*>& names,
                                    const Action& launch) {
    counts_.resize(CALL(cuptiRangeProfilerGetCounterDataSize, CUpti_RangeProfiler_GetCounterDataSize_Params,
                        .pRangeProfilerObject = profiler_, .pMetricNames = names.data(), .numMetrics = names.size(),
                        .maxNumOfRanges = most_kernels, .maxNumRangeTreeNodes = most_kernels)
                       .counterDataSize);
    CALL(cuptiRangeProfilerCounterDataImageInitialize, CUpti_RangeProfiler_CounterDataImage_Initialize_Params,
         .pRangeProfilerObject = profiler_, .counterDataSize = counts_.size(), .pCounterData = counts_.data());
    CALL(cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig_Params, .pRangeProfilerObject = profiler_,
         .configSize = config.size(), .pConfig = config.data(), .counterDataImageSize = counts_.size(),
         .pCounterDataImage = counts_.data(), .range = CUPTI_AutoRange, .replayMode = CUPTI_KernelReplay,
         .maxRangesPerPass = most_kernels, .numNestingLevels = 1, .minNestingLevel = 1, .targetNestingLevel = 1);
    CALL(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start_Params, .pRangeProfilerObject = profiler_);
    launch();
    CALL(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop_Params, .pRangeProfilerObject = profiler_);
    CALL(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData_Params, .pRangeProfilerObject = profiler_);
    return counts_;
  }

 private:
  std::vector<uint8_t> counts_;
  CUpti_RangeProfiler_Object* profiler_;
};

}  // namespace

std::vector<std::vector<double>> profile_kernels(int ordinal, const std::vector<std::string>& metrics,
                                                 const Action& launch) {
  std::vector<const char*> names(metrics.size());
  std::ranges::transform(metrics, names.begin(), [](const std::string& name) { return name.c_str(); });
  // Making these takes most of a second, so they are kept until the process ends.
  static auto& kept = *new std::map<std::vector<std::string>, Configured>;
  const auto& [evaluator, config] = kept.try_emplace(metrics, ordinal, names).first->second;
  Profiler profiler;
  const std::vector<uint8_t>& counts = profiler.count(config, names, launch);
  const size_t kernels = CALL(cuptiRangeProfilerGetCounterDataInfo, CUpti_RangeProfiler_GetCounterDataInfo_Params,
                              .pCounterDataImage = counts.data(), .counterDataImageSize = counts.size())
                             .numTotalRanges;
  if (kernels >= most_kernels) throw CountersRefused(fmt::format("it launches {} kernels or more", most_kernels));
  std::vector<std::vector<double>> values;
  values.reserve(kernels);
  for (size_t kernel = 0; kernel < kernels; ++kernel) values.push_back(evaluator.evaluate(counts, kernel, names));
  return values;
}

}  // namespace warpsweep::cuda

#endif
