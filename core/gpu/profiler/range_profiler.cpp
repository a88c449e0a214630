#include "gpu/profiler/range_profiler.hpp"

#include <cupti_profiler_host.h>
#include <cupti_range_profiler.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "gpu/profiler/cupti.hpp"

namespace warpsweep::cuda {
namespace {

constexpr size_t most_kernels = 256;
constexpr int most_passes = 32;

CUpti_Profiler_Host_Object* host_for(const char* chip, const uint8_t* available) {
  return WARPSWEEP_CUPTI(cuptiProfilerHostInitialize, CUpti_Profiler_Host_Initialize_Params,
                         .profilerType = CUPTI_PROFILER_TYPE_RANGE_PROFILER, .pChipName = chip,
                         .pCounterAvailabilityImage = available)
      .pHostObject;
}

// Knows the chip's metrics, and turns raw counts into their values.
class Evaluator {
 public:
  explicit Evaluator(int ordinal) {
    const char* chip = start_cupti(ordinal);
    available_.resize(WARPSWEEP_CUPTI(cuptiProfilerGetCounterAvailability, CUpti_Profiler_GetCounterAvailability_Params)
                          .counterAvailabilityImageSize);
    WARPSWEEP_CUPTI(cuptiProfilerGetCounterAvailability, CUpti_Profiler_GetCounterAvailability_Params,
                    .counterAvailabilityImageSize = available_.size(), .pCounterAvailabilityImage = available_.data());
    host_ = host_for(chip, available_.data());
  }
  explicit Evaluator(const char* chip) : host_(host_for(chip, nullptr)) {}
  Evaluator(const Evaluator&) = delete;
  Evaluator& operator=(const Evaluator&) = delete;
  ~Evaluator() {
    quietly([&] {
      WARPSWEEP_CUPTI(cuptiProfilerHostDeinitialize, CUpti_Profiler_Host_Deinitialize_Params, .pHostObject = host_);
    });
  }

  [[nodiscard]] std::vector<std::string> known_among(std::vector<std::string> metrics, Lacking lacking) const {
    std::erase_if(metrics, [&](const std::string& name) {
      try {
        WARPSWEEP_CUPTI(cuptiProfilerHostGetMetricProperties, CUpti_Profiler_Host_GetMetricProperties_Params,
                        .pHostObject = host_, .pMetricName = name.c_str());
        return false;
      } catch (const CountersRefused&) {
        if (lacking == Lacking::is_nan) return true;
        throw CountersRefused(
            fmt::format("this GPU has no counter `{}`; `ncu --query-metrics-mode all` lists them", name));
      }
    });
    return metrics;
  }

  [[nodiscard]] std::vector<uint8_t> configure(std::vector<const char*>& names) const {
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
  Configured(int ordinal, const std::vector<std::string>& metrics, Lacking lacking)
      : evaluator(ordinal), known(evaluator.known_among(metrics, lacking)) {
    for (const std::string& name : known) names.push_back(name.c_str());
    config = evaluator.configure(names);
  }
  Evaluator evaluator;
  std::vector<std::string> known;
  std::vector<const char*> names;  // The same, as CUPTI takes them.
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
                                                 const Action& launch, const Action& prepare, Lacking lacking) {
  // Making an evaluator and its configuration takes most of a second, so both are kept until the process ends.
  static auto& kept = *new std::map<std::vector<std::string>, Configured>;
  auto& [evaluator, known, names, config] = kept.try_emplace(metrics, ordinal, metrics, lacking).first->second;
  Profiler profiler;
  const std::vector<uint8_t>& counts = profiler.count(config, names, launch, prepare);
  const size_t kernels =
      WARPSWEEP_CUPTI(cuptiRangeProfilerGetCounterDataInfo, CUpti_RangeProfiler_GetCounterDataInfo_Params,
                      .pCounterDataImage = counts.data(), .counterDataImageSize = counts.size())
          .numTotalRanges;
  if (kernels >= most_kernels) throw CountersRefused(fmt::format("it launches {} kernels or more", most_kernels));
  std::vector<std::vector<double>> values(kernels);
  for (size_t kernel = 0; kernel < kernels; ++kernel) {
    const std::vector<double> read = evaluator.evaluate(counts, kernel, names);
    for (size_t next = 0; const std::string& metric : metrics)
      values[kernel].push_back(next < known.size() && known[next] == metric ? read[next++] : NAN);
  }
  return values;
}

std::vector<std::string> metrics_of_chip(const char* chip, const std::vector<std::string>& metrics) {
  return Evaluator(chip).known_among(metrics, Lacking::is_nan);
}

}  // namespace warpsweep::cuda
