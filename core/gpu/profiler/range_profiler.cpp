#include "gpu/profiler/range_profiler.hpp"

#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "gpu/profiler/cupti.hpp"

namespace warpsweep::cuda {
namespace {

constexpr size_t most_kernels = 256;
constexpr int most_passes = 32;

// Knows the chip's metrics, and turns raw counts into their values.
class Evaluator {
 public:
  explicit Evaluator(int ordinal) {
    const char* chip = start_cupti(ordinal);
    available_.resize(WARPSWEEP_CUPTI(cuptiProfilerGetCounterAvailability, CUpti_Profiler_GetCounterAvailability_Params)
                          .counterAvailabilityImageSize);
    WARPSWEEP_CUPTI(cuptiProfilerGetCounterAvailability, CUpti_Profiler_GetCounterAvailability_Params,
                    .counterAvailabilityImageSize = available_.size(), .pCounterAvailabilityImage = available_.data());
    host_ = WARPSWEEP_CUPTI(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params,
                            .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip,
                            .pCounterAvailabilityImage = available_.data())
                .pHostObject;
  }
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  ~Evaluator() {
    quietly([&] {
      WARPSWEEP_CUPTI(cuptiProfilerHostDeinitialize, CUpti_Profiler_Host_Deinitialize_Params, .pHostObject = host_);
    });
  }

  [[nodiscard]] std::vector<uint8_t> configure(std::vector<const char*>& names) const {
    for (const char* name : names) {
      try {
        WARPSWEEP_CUPTI(cuptiProfilerHostGetMetricProperties, CUpti_Profiler_Host_GetMetricProperties_Params,
                        .pHostObject = host_, .pMetricName = name);
      } catch (const CountersRefused&) {
        throw CountersRefused(
            fmt::format("this GPU has no counter `{}`; `ncu --query-metrics-mode all` lists them", name));
      }
    }
    WARPSWEEP_CUPTI(cuptiProfilerHostConfigAddMetrics, CUpti_Profiler_Host_ConfigAddMetrics_Params,
                    .pHostObject = host_, .ppMetricNames = names.data(), .numMetrics = names.size());
    std::vector<uint8_t> image(WARPSWEEP_CUPTI(cuptiProfilerHostGetConfigImageSize,
                                               CUpti_Profiler_Host_GetConfigImageSize_Params, .pHostObject = host_)
                                   .configImageSize);
    WARPSWEEP_CUPTI(cuptiProfilerHostGetConfigImage, CUpti_Profiler_Host_GetConfigImage_Params, .pHostObject = host_,
                    .configImageSize = image.size(), .pConfigImage = image.data());
    return image;
  }

  [[nodiscard]] std::vector<double> evaluate(const std::vector<uint8_t>& counts, size_t kernel,
                                             std::vector<const char*>& names) const {
    std::vector<double> values(names.size());
    WARPSWEEP_CUPTI(cuptiProfilerHostEvaluateToGpuValues, CUpti_Profiler_Host_EvaluateToGpuValues_Params,
                    .pHostObject = host_, .pCounterDataImage = counts.data(), .counterDataImageSize = counts.size(),
                    .rangeIndex = kernel, .ppMetricNames = names.data(), .numMetrics = names.size(),
                    .pMetricValues = values.data());
    return values;
  }

 private:
  std::vector<uint8_t> available_;  // `host_` keeps reading this availability image.
  CUpti_Profiler_Host_Object* host_ = nullptr;
};

struct Configured {
  Configured(int ordinal, std::vector<const char*>& names) : evaluator(ordinal), config(evaluator.configure(names)) {}
  Evaluator evaluator;
  std::vector<uint8_t> config;
};

// Holds the GPU's counters only for its own lifetime, so that no timed launch runs under the profiler.
class Profiler {
 public:
  Profiler()
      : profiler_(WARPSWEEP_CUPTI(cuptiRangeProfilerEnable, CUpti_RangeProfiler_Enable_Params, .ctx = current_context())
                      .pRangeProfilerObject) {}
  Profiler(const Profiler&) = delete;
  Profiler& operator=(const Profiler&) = delete;
  ~Profiler() {
    quietly([&] {
      WARPSWEEP_CUPTI(cuptiRangeProfilerDisable, CUpti_RangeProfiler_Disable_Params, .pRangeProfilerObject = profiler_);
    });
  }

  const std::vector<uint8_t>& count(const std::vector<uint8_t>& config, std::vector<const char*>& names,
                                    const Action& launch, const Action& prepare) {
    counts_.resize(WARPSWEEP_CUPTI(cuptiRangeProfilerGetCounterDataSize, CUpti_RangeProfiler_GetCounterDataSize_Params,
                                   .pRangeProfilerObject = profiler_, .pMetricNames = names.data(),
                                   .numMetrics = names.size(), .maxNumOfRanges = most_kernels,
                                   .maxNumRangeTreeNodes = most_kernels)
                       .counterDataSize);
    WARPSWEEP_CUPTI(cuptiRangeProfilerCounterDataImageInitialize,
                    CUpti_RangeProfiler_CounterDataImage_Initialize_Params, .pRangeProfilerObject = profiler_,
                    .counterDataSize = counts_.size(), .pCounterData = counts_.data());
    WARPSWEEP_CUPTI(cuptiRangeProfilerSetConfig, CUpti_RangeProfiler_SetConfig_Params,
                    .pRangeProfilerObject = profiler_, .configSize = config.size(), .pConfig = config.data(),
                    .counterDataImageSize = counts_.size(), .pCounterDataImage = counts_.data(),
                    .range = CUPTI_AutoRange, .replayMode = prepare ? CUPTI_UserReplay : CUPTI_KernelReplay,
                    .maxRangesPerPass = most_kernels, .numNestingLevels = 1, .minNestingLevel = 1,
                    .targetNestingLevel = 1);
    bool is_done = false;
    for (int pass = 0; !is_done && pass < most_passes; ++pass) {
      if (prepare) prepare();
      WARPSWEEP_CUPTI(cuptiRangeProfilerStart, CUpti_RangeProfiler_Start_Params, .pRangeProfilerObject = profiler_);
      launch();
      const auto stopped =
          WARPSWEEP_CUPTI(cuptiRangeProfilerStop, CUpti_RangeProfiler_Stop_Params, .pRangeProfilerObject = profiler_);
      is_done = !prepare || stopped.isAllPassSubmitted != 0;
    }
    if (!is_done) throw CountersRefused(fmt::format("CUPTI had not finished after {} launches", most_passes));
    WARPSWEEP_CUPTI(cuptiRangeProfilerDecodeData, CUpti_RangeProfiler_DecodeData_Params,
                    .pRangeProfilerObject = profiler_);
    return counts_;
  }

 private:
  std::vector<uint8_t> counts_;
  CUpti_RangeProfiler_Object* profiler_;
};

}  // namespace

std::vector<std::vector<double>> profile_kernels(int ordinal, const std::vector<std::string>& metrics,
                                                 const Action& launch, const Action& prepare) {
  std::vector<const char*> names(metrics.size());
  std::ranges::transform(metrics, names.begin(), [](const std::string& name) { return name.c_str(); });
  // Making an evaluator and its configuration takes most of a second, so both are kept until the process ends.
  static auto& kept = *new std::map<std::vector<std::string>, Configured>;
  const auto& [evaluator, config] = kept.try_emplace(metrics, ordinal, names).first->second;
  Profiler profiler;
  const std::vector<uint8_t>& counts = profiler.count(config, names, launch, prepare);
  const size_t kernels =
      WARPSWEEP_CUPTI(cuptiRangeProfilerGetCounterDataInfo, CUpti_RangeProfiler_GetCounterDataInfo_Params,
                      .pCounterDataImage = counts.data(), .counterDataImageSize = counts.size())
          .numTotalRanges;
  if (kernels >= most_kernels) throw CountersRefused(fmt::format("it launches {} kernels or more", most_kernels));
  std::vector<std::vector<double>> values;
  values.reserve(kernels);
  for (size_t kernel = 0; kernel < kernels; ++kernel) values.push_back(evaluator.evaluate(counts, kernel, names));
  return values;
}

}  // namespace warpsweep::cuda
