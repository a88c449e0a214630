#include "gpu/profiler/instruction_counts.hpp"

#include <cupti_sass_metrics.h>

#include <array>

#include "gpu/profiler/cupti.hpp"

namespace warpsweep::cuda {
namespace {

using CountField = uint64_t InstructionCounts::*;

constexpr std::array<std::pair<const char*, CountField>, 14> sass_metrics{{
    {"smsp__sass_inst_executed", &InstructionCounts::warps},
    {"smsp__sass_thread_inst_executed", &InstructionCounts::lanes},
    {"smsp__sass_thread_inst_executed_pred_on", &InstructionCounts::working_lanes},
    {"smsp__sass_sectors_mem_global", &InstructionCounts::sectors},
    {"smsp__sass_sectors_mem_global_ideal", &InstructionCounts::least_sectors},
    {"smsp__sass_sectors_mem_local", &InstructionCounts::local_sectors},
    {"smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared", &InstructionCounts::wavefronts},
    {"smsp__sass_l1tex_pipe_lsu_wavefronts_mem_shared_ideal", &InstructionCounts::least_wavefronts},
    {"smsp__sass_inst_executed_op_global_st", &InstructionCounts::global_stores},
    {"smsp__sass_inst_executed_op_shared_st", &InstructionCounts::shared_stores},
    {"smsp__sass_inst_executed_op_shared_stsm", &InstructionCounts::shared_stores},
    {"smsp__sass_inst_executed_op_global_atom", &InstructionCounts::atomics},
    {"smsp__sass_inst_executed_op_global_red", &InstructionCounts::atomics},
    {"smsp__sass_inst_executed_op_shared_atom", &InstructionCounts::atomics},
}};

// Returns the field that each metric adds to, by the metric's id. A metric that the chip lacks is left out.
std::map<uint64_t, CountField> configure_counting(int ordinal) {
  const char* chip = start_cupti(ordinal);
  std::map<uint64_t, CountField> fields;
  std::vector<CUpti_SassMetrics_Config> configs;
  for (const auto& metric : sass_metrics) {
    quietly([&] {
      const uint64_t id = WARPSWEEP_CUPTI(cuptiSassMetricsGetProperties, CUpti_SassMetrics_GetProperties_Params,
                                          .pChipName = chip, .pMetricName = metric.first)
                              .metric.metricId;
      fields[id] = metric.second;
      configs.push_back({id, CUPTI_SASS_METRICS_OUTPUT_GRANULARITY_GPU});
    });
  }
  WARPSWEEP_CUPTI(cuptiSassMetricsSetConfig, CUpti_SassMetricsSetConfig_Params, .numOfMetricConfig = configs.size(),
                  .pConfigs = configs.data(), .deviceIndex = static_cast<uint32_t>(ordinal));
  return fields;
}

}  // namespace

std::map<MachineInstruction, InstructionCounts> count_instructions(int ordinal, const Action& launch) {
  const std::map<uint64_t, CountField> fields = configure_counting(ordinal);
  CUcontext context = current_context();
  WARPSWEEP_CUPTI(cuptiSassMetricsEnable, CUpti_SassMetricsEnable_Params, .ctx = context, .enableLazyPatching = 1);
  launch();
  const auto sizes =
      WARPSWEEP_CUPTI(cuptiSassMetricsGetDataProperties, CUpti_SassMetricsGetDataProperties_Params, .ctx = context);
  std::vector<CUpti_SassMetrics_Data> records(sizes.numOfPatchedInstructionRecords);
  std::vector<CUpti_SassMetrics_InstanceValue> values(records.size() * sizes.numOfInstances);
  for (size_t i = 0; i < records.size(); ++i)
    records[i] = {.structSize = sizeof records[i], .pInstanceValues = &values[i * sizes.numOfInstances]};
  if (!records.empty()) {
    WARPSWEEP_CUPTI(cuptiSassMetricsFlushData, CUpti_SassMetricsFlushData_Params, .ctx = context,
                    .numOfPatchedInstructionRecords = records.size(), .numOfInstances = sizes.numOfInstances,
                    .pMetricsData = records.data());
  }
  std::map<MachineInstruction, InstructionCounts> counts;
  for (const CUpti_SassMetrics_Data& record : records) {
    for (const CUpti_SassMetrics_InstanceValue& one : std::span(record.pInstanceValues, sizes.numOfInstances)) {
      if (one.value > 0)
        counts[{record.cubinCrc, record.functionName, record.pcOffset}].*fields.at(one.metricId) += one.value;
    }
  }
  WARPSWEEP_CUPTI(cuptiSassMetricsDisable, CUpti_SassMetricsDisable_Params, .ctx = context);
  return counts;
}

}  // namespace warpsweep::cuda
