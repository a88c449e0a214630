add_executable(warpsweep
  check.cpp command.cpp compare.cpp devices.cpp explain.cpp list.cpp main.cpp replay.cpp report.cpp run.cpp shared.cpp
  status.cpp submit.cpp sweeping.cpp task.cpp)
target_compile_definitions(warpsweep PRIVATE WARPSWEEP_VERSION="${PROJECT_VERSION}")
target_link_libraries(warpsweep PRIVATE warpsweep_cluster warpsweep_report warpsweep_runner Boost::program_options fmt::fmt)
warpsweep_make_relocatable(warpsweep)
