add_executable(warpsweep
  best.cpp check.cpp compare.cpp explain.cpp list.cpp new.cpp replay.cpp report.cpp run.cpp status.cpp strict.cpp
  submit.cpp task.cpp
  case_choice.cpp command.cpp devices.cpp live_job.cpp main.cpp offers.cpp planning.cpp playoffs.cpp profiling.cpp
  shared.cpp sweeping.cpp)
warpsweep_embed(warpsweep template_files.hpp template/CMakeLists.txt.in template/NAME.cu template/NAME.yaml)
target_compile_definitions(warpsweep PRIVATE WARPSWEEP_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpsweep PRIVATE warpsweep_report warpsweep_workflow Boost::program_options fmt::fmt)
set_target_properties(warpsweep PROPERTIES UNITY_BUILD ON)
warpsweep_make_relocatable(warpsweep)
if(WARPSWEEP_CUDA)
  add_dependencies(warpsweep warpsweep_stand_in)  # The program links it into the plugins that it builds.
endif()
