# Each part sees only those that it links, which stand above it.

add_library(warpsweep_sdk INTERFACE)
add_library(warpsweep::sdk ALIAS warpsweep_sdk)
target_include_directories(warpsweep_sdk INTERFACE sdk/include)
set_target_properties(warpsweep_sdk PROPERTIES WARPSWEEP_SDK_DIR ${CMAKE_CURRENT_SOURCE_DIR}/sdk)

if(WARPSWEEP_CUDA)
  add_subdirectory(stand_in)
endif()

warpsweep_add_part(model
  SOURCES benchmark.cpp case.cpp element_type.cpp index.cpp json_reader.cpp json_writer.cpp manifest.cpp
          metrics.cpp reals.cpp repeatability.cpp search.cpp statistics.cpp text.cpp turns.cpp upgrades.cpp
  PUBLIC warpsweep_sdk
  PRIVATE Boost::headers nlohmann_json::nlohmann_json simdjson::simdjson)

warpsweep_add_part(system
  SOURCES child.cpp files.cpp host.cpp program.cpp signals.cpp
  PUBLIC warpsweep_model
  PRIVATE Threads::Threads)

warpsweep_add_part(data
  SOURCES array.cpp npy.cpp safetensors.cpp
  PUBLIC warpsweep_system
  PRIVATE nlohmann_json::nlohmann_json)

# yaml-cpp's target gained its namespace in 0.8.
warpsweep_add_part(spec
  SOURCES aliases.cpp buffers.cpp call.cpp description.cpp evaluate.cpp measure.cpp nodes.cpp number.cpp parse.cpp
          quantities.cpp search.cpp simplify.cpp spec.cpp sweep.cpp yaml.cpp
  PUBLIC warpsweep_system
  PRIVATE $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)

warpsweep_add_part(plan
  SOURCES axis.cpp binding.cpp claim.cpp groups.cpp inference.cpp listing.cpp macros.cpp names.cpp plan.cpp space.cpp
          sweeps.cpp
  PUBLIC warpsweep_spec
  PRIVATE Boost::headers)

warpsweep_add_part(search
  SOURCES defaults.cpp features.cpp gaussian_process.cpp problem_space.cpp proposer.cpp repair.cpp sampler.cpp
          search_plan.cpp search_space.cpp shortlist.cpp simulation.cpp
  PUBLIC warpsweep_plan
  PRIVATE Eigen3::Eigen)

warpsweep_add_part(build
  SOURCES builder.cpp cache.cpp commands.cpp compiler.cpp declarations.cpp diagnostics.cpp flags.cpp object_file.cpp
          recipe.cpp scan.cpp source.cpp unused_headers.cpp
  PUBLIC warpsweep_spec
  PRIVATE Boost::headers ${LIBELF_LIBRARY})
target_include_directories(warpsweep_build SYSTEM PRIVATE ${LIBDW_INCLUDE_DIR})

warpsweep_add_part(registry
  SOURCES abi_support.cpp describe.cpp elf.cpp library.cpp search.cpp
  PUBLIC warpsweep_sdk warpsweep_system
  PRIVATE Boost::headers ${CMAKE_DL_LIBS})
target_compile_definitions(warpsweep_registry PRIVATE BOOST_DLL_USE_STD_FS)

warpsweep_add_part(store
  SOURCES batches.cpp case_locks.cpp copies.cpp index.cpp lock.cpp records.cpp pending.cpp retries.cpp run.cpp submission.cpp
  PUBLIC warpsweep_data)

warpsweep_add_part(ptx
  SOURCES declarations.cpp flow.cpp function_reader.cpp fusing.cpp merging.cpp module.cpp syntax.cpp tokens.cpp
  PUBLIC warpsweep_model)

warpsweep_add_part(device
  SOURCES device.cpp line_table.cpp memory.cpp
          emulator/block_order.cpp emulator/block_queue.cpp emulator/counting.cpp emulator/emulator_device.cpp
          emulator/engine.cpp emulator/finding.cpp emulator/global_memory.cpp emulator/shared_history.cpp
          emulator/host_guard.cpp emulator/ptx_kernels.cpp emulator/ptx/async_copies.cpp emulator/ptx/barriers.cpp
          emulator/ptx/block.cpp emulator/ptx/block_memory.cpp emulator/ptx/call_stack.cpp emulator/ptx/decoder.cpp
          emulator/ptx/global_history.cpp emulator/ptx/instructions/accesses.cpp emulator/ptx/instructions/atomics.cpp
          emulator/ptx/instructions/bits.cpp emulator/ptx/instructions/comparing.cpp
          emulator/ptx/instructions/converting.cpp emulator/ptx/instructions/copying.cpp
          emulator/ptx/instructions/exchanging.cpp emulator/ptx/instructions/flow.cpp
          emulator/ptx/instructions/fragments.cpp emulator/ptx/instructions/integers.cpp
          emulator/ptx/instructions/matrices.cpp emulator/ptx/instructions/moving.cpp
          emulator/ptx/instructions/printing.cpp emulator/ptx/instructions/real_formats.cpp
          emulator/ptx/instructions/reals.cpp emulator/ptx/instructions/synchronising.cpp
          emulator/ptx/instructions/tables.cpp emulator/ptx/kernel_builder.cpp emulator/ptx/launches.cpp
          emulator/ptx/program.cpp emulator/ptx/slots.cpp emulator/ptx/special_registers.cpp emulator/ptx/symbols.cpp
          emulator/ptx/undefined_values.cpp emulator/ptx/warp.cpp
  PUBLIC warpsweep_ptx warpsweep_system
  PRIVATE warpsweep_sdk ${LIBDW_LIBRARY} ${LIBELF_LIBRARY} ${CMAKE_DL_LIBS})
target_include_directories(warpsweep_device SYSTEM PRIVATE ${LIBDW_INCLUDE_DIR})
# The PTX engine's loops over a warp's lanes must be vectorised, and its arithmetic done exactly as it is written.
target_compile_options(warpsweep_device PRIVATE
  "$<$<COMPILE_LANGUAGE:CXX>:-ftree-vectorize;-fno-math-errno;-fno-trapping-math;-ffp-contract=off>")
if(WARPSWEEP_CUDA)
  target_sources(warpsweep_device PRIVATE
    device/cuda/cuda_device.cpp device/cuda/event_timer.cpp device/cuda/handles.cpp device/cuda/kernels.cu
    device/cuda/counters.cpp device/cuda/nvml.cpp device/cuda/properties.cpp device/cuda/settings.cpp
    device/cuda/streams.cpp device/cuda/comparer.cpp device/cuda/cubin.cpp device/cuda/graph.cpp
    device/cuda/placements.cpp device/cuda/launch_cost.cpp)
  target_compile_definitions(warpsweep_device PRIVATE WARPSWEEP_HAS_CUDA)
  target_link_libraries(warpsweep_device PRIVATE CUDA::cudart_static)
  find_path(CUPTI_INCLUDE_DIR cupti_range_profiler.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/include)
  if(CUPTI_INCLUDE_DIR AND TARGET CUDA::cupti)
    get_filename_component(cupti_folder ${CUDA_cupti_LIBRARY} DIRECTORY)
    target_include_directories(warpsweep_device SYSTEM PRIVATE ${CUPTI_INCLUDE_DIR})
    target_compile_definitions(warpsweep_device PRIVATE WARPSWEEP_CUPTI_FOLDER="${cupti_folder}")
    target_sources(warpsweep_device PRIVATE
      device/cuda/cupti.cpp device/cuda/instruction_counts.cpp device/cuda/machine_code.cpp device/cuda/profiler.cpp
      device/cuda/range_profiler.cpp device/cuda/stall_sampling.cpp)
  else()
    target_sources(warpsweep_device PRIVATE device/cuda/without_cupti.cpp)
  endif()
endif()

warpsweep_add_part(described
  SOURCES arguments.cpp call_code.cpp contents.cpp declare.cpp described.cpp draft.cpp draft_macros.cpp
          expected.cpp kernel.cpp launch.cpp macro_checks.cpp provider.cpp rehearsal.cpp uses.cpp
  PUBLIC warpsweep_build warpsweep_data warpsweep_device warpsweep_plan warpsweep_registry
  PRIVATE Boost::headers)

warpsweep_add_part(runner
  SOURCES bench.cpp benches.cpp buffer.cpp build_ahead.cpp carried_state.cpp checker.cpp diagnosis.cpp energy.cpp
          exercise.cpp expectation.cpp graph_timing.cpp launcher.cpp leaders.cpp list_scheduler.cpp metrics.cpp
          problem_search.cpp programs.cpp recipes.cpp sampling.cpp scope.cpp search_results.cpp search_scheduler.cpp
          shape.cpp supervisor.cpp timeline.cpp timing.cpp tolerances.cpp trial.cpp verify.cpp worker.cpp
  PUBLIC warpsweep_described warpsweep_search warpsweep_store
  PRIVATE Boost::headers)

warpsweep_add_part(cluster
  SOURCES gpu_request.cpp options.cpp shards.cpp slurm.cpp
  PUBLIC warpsweep_store)

warpsweep_add_part(report
  SOURCES best.cpp best_header.cpp bound.cpp catalog.cpp claim_lines.cpp claims.cpp columns.cpp comparison.cpp
          comparison_text.cpp comparison_words.cpp cost_tables.cpp csv.cpp effects.cpp explain.cpp gbench.cpp
          knob_columns.cpp knob_effects.cpp layout.cpp line_costs.cpp live.cpp playoff.cpp progress.cpp ranking.cpp
          search_findings.cpp shape_maps.cpp side_by_side.cpp source_text.cpp stalls.cpp table.cpp tally.cpp verdict.cpp
          waste.cpp
          html/case_rows.cpp html/changes.cpp html/metric_data.cpp html/page.cpp html/race_charts.cpp html/reasons.cpp
          html/run_data.cpp html/trend_charts.cpp html/tuning_charts.cpp
  PUBLIC warpsweep_plan
  PRIVATE Boost::headers nlohmann_json::nlohmann_json)
set(page_files page.html page.css axes.js bar_charts.js cases.js changes.js colours.js elements.js figure.js format.js
  heat_maps.js line_charts.js page.js problems.js reasons.js table.js)
list(TRANSFORM page_files PREPEND report/html/web/)
warpsweep_embed(warpsweep_report page_files.hpp ${page_files})
