#include "gpu/profiler/stall_sampling.hpp"

#include <cupti_pcsampling.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "gpu/profiler/cupti.hpp"

namespace warpsweep::cuda {
namespace {

constexpr double samples_wanted_of_each_sm = 2048;
constexpr double samples_wanted = 65536;
constexpr int most_sampled_launches = 32;
constexpr double usual_sm_clock = 1.5e9;
// The cycles between two samples are 2 to this power, or more.
constexpr double least_period_exponent = 5;
constexpr size_t instructions_in_buffer = 16384;
constexpr size_t hardware_buffer_bytes = 64 << 20;

#define WARPSWEEP_PC_SAMPLING(name, Parameters, ...) \
  call_cupti("cuptiPCSampling" #name, Parameters{.size = Parameters##Size, .ctx = current_context(), __VA_ARGS__})

// The stall reasons, by CUPTI's number. Leaves out CUPTI's totals.
std::map<uint32_t, std::string> stall_reasons() {
  size_t count = 0;
  WARPSWEEP_PC_SAMPLING(GetNumStallReasons, CUpti_PCSamplingGetNumStallReasonsParams, .numStallReasons = &count);
  std::vector<uint32_t> numbers(count);
  std::vector<std::array<char, CUPTI_STALL_REASON_STRING_SIZE>> texts(count);
  std::vector<char*> pointers(count);
  std::ranges::transform(texts, pointers.begin(), [](auto& text) { return text.data(); });
  WARPSWEEP_PC_SAMPLING(GetStallReasons, CUpti_PCSamplingGetStallReasonsParams, .numStallReasons = count,
                        .stallReasonIndex = numbers.data(), .stallReasons = pointers.data());
  constexpr std::string_view prefix = "smsp__pcsamp_warps_issue_stalled_";
  std::map<uint32_t, std::string> reasons;
  for (size_t i = 0; i < count; ++i) {
    if (const std::string_view name = pointers[i]; name.starts_with(prefix))
      reasons[numbers[i]] = name.substr(prefix.size());
  }
  return reasons;
}

// True for the runner's own kernels, such as the one that cleans the cache.
bool is_the_runners(std::string_view function) { return function.find("9warpsweep4cuda") != std::string_view::npos; }

// Memory that CUPTI fills with samples.
struct SampleBuffer {
  explicit SampleBuffer(size_t reasons) : counts(instructions_in_buffer * reasons) {
    for (size_t i = 0; i < instructions.size(); ++i)
      instructions[i] = {.size = sizeof instructions[i], .stallReason = &counts[i * reasons]};
  }
  std::vector<CUpti_PCSamplingStallReason> counts;
  std::vector<CUpti_PCSamplingPCData> instructions = std::vector<CUpti_PCSamplingPCData>(instructions_in_buffer);
  CUpti_PCSamplingData data{.size = sizeof data, .collectNumPcs = instructions.size(), .pPcData = instructions.data()};
};

void configure_sampling(const std::map<uint32_t, std::string>& reasons, uint32_t period_exponent,
                        SampleBuffer& buffer) {
  std::vector<uint32_t> numbers;
  numbers.reserve(reasons.size());
  for (const auto& reason : reasons) numbers.push_back(reason.first);
  std::array<CUpti_PCSamplingConfigurationInfo, 5> settings{{
      {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_STALL_REASON,
       {},
       {.stallReasonData = {numbers.size(), numbers.data()}}},
      {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_DATA_BUFFER, {}, {.samplingDataBufferData = {&buffer.data}}},
      {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_SAMPLING_PERIOD, {}, {.samplingPeriodData = {period_exponent}}},
      {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_HARDWARE_BUFFER_SIZE,
       {},
       {.hardwareBufferSizeData = {hardware_buffer_bytes}}},
      {CUPTI_PC_SAMPLING_CONFIGURATION_ATTR_TYPE_COLLECTION_MODE,
       {},
       {.collectionModeData = {CUPTI_PC_SAMPLING_COLLECTION_MODE_KERNEL_SERIALIZED}}},
  }};
  WARPSWEEP_PC_SAMPLING(SetConfigurationAttribute, CUpti_PCSamplingConfigurationInfoParams,
                        .numAttributes = settings.size(), .pPCSamplingConfigurationInfo = settings.data());
}

}  // namespace

std::map<MachineInstruction, Metrics> sample_stalls(double seconds, const Action& launch) {
  const double exponent =
      std::max(least_period_exponent, std::floor(std::log2(seconds * usual_sm_clock / samples_wanted_of_each_sm)));
  WARPSWEEP_PC_SAMPLING(Enable, CUpti_PCSamplingEnableParams);
  const std::map<uint32_t, std::string> reasons = stall_reasons();
  // The buffer is never freed, since CUPTI goes on writing to it if a launch throws.
  static auto& buffer = *new SampleBuffer(reasons.size());
  configure_sampling(reasons, static_cast<uint32_t>(exponent), buffer);

  std::map<MachineInstruction, Metrics> stalls;
  double samples = 0;
  const auto empty_buffer = [&] {
    for (const CUpti_PCSamplingPCData& one : std::span(buffer.instructions).first(buffer.data.totalNumPcs)) {
      if (is_the_runners(one.functionName)) continue;
      Metrics& its = stalls[{static_cast<uint32_t>(one.cubinCrc), one.functionName, one.pcOffset}];
      for (const CUpti_PCSamplingStallReason& count : std::span(one.stallReason, one.stallReasonCount)) {
        const auto reason = reasons.find(count.pcSamplingStallReasonIndex);
        if (reason == reasons.end()) continue;
        its[reason->second] += count.samples;
        if (!reason->second.ends_with(idle_suffix)) samples += count.samples;
      }
    }
    buffer.data.totalNumPcs = 0;
  };
  for (int i = 0; i < most_sampled_launches && samples < samples_wanted; ++i) {
    launch();
    empty_buffer();
    do {
      WARPSWEEP_PC_SAMPLING(GetData, CUpti_PCSamplingGetDataParams, .pcSamplingData = &buffer.data);
      empty_buffer();
    } while (buffer.data.remainingNumPcs > 0);
  }
  WARPSWEEP_PC_SAMPLING(Disable, CUpti_PCSamplingDisableParams);
  empty_buffer();
  return stalls;
}

}  // namespace warpsweep::cuda
