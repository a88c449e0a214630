enable_language(C)
find_package(GTest 1.11 REQUIRED CONFIG)
include(GoogleTest)

if(WARPSWEEP_CUDA)
  add_subdirectory(plugins)
endif()
add_subdirectory(fuzz)

add_executable(warpsweep_tests
  program/carrying_test.cpp program/commands_test.cpp program/described_gpu_test.cpp program/described_test.cpp
  program/discovery_test.cpp program/draft_test.cpp program/emulator_test.cpp program/methods_gpu_test.cpp
  program/explain_gpu_test.cpp program/explain_test.cpp
  program/faults_test.cpp program/frozen_test.cpp program/gpu_test.cpp program/limits_test.cpp program/plugins_test.cpp
  program/emulated_idioms_test.cpp program/records_test.cpp program/reports_test.cpp program/shipped_test.cpp program/slurm_test.cpp
  program/searching_test.cpp program/source_plugin_test.cpp program/submit_test.cpp program/types_test.cpp
  support/fixtures.cpp support/instructions.cpp support/program.cpp
  unit/array_test.cpp unit/build_test.cpp unit/repeatability_test.cpp unit/turns_test.cpp unit/winners_test.cpp
  unit/claims_test.cpp unit/cluster_test.cpp unit/comparison_test.cpp unit/expression_test.cpp unit/measuring_test.cpp
  unit/plan_test.cpp unit/properties_test.cpp unit/results_test.cpp unit/timed_checks_test.cpp
  unit/dropping_test.cpp unit/findings_test.cpp unit/instructions_test.cpp unit/search_test.cpp
  program/charts_test.cpp program/page_test.cpp support/browser.cpp support/page.cpp)
# They share most of their headers, which take longer to read than they do themselves.
set_target_properties(warpsweep_tests PROPERTIES UNITY_BUILD ON)
if(NOT CMAKE_UNITY_BUILD)
  set_target_properties(warpsweep_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 6)
endif()
target_include_directories(warpsweep_tests PRIVATE .)
target_compile_options(warpsweep_tests PRIVATE -O0)  # The tests' own code takes longer to optimise than to run.
target_link_libraries(warpsweep_tests PRIVATE warpsweep_emulator warpsweep_gpu warpsweep_report warpsweep_workflow GTest::gmock_main
  nlohmann_json::nlohmann_json Boost::headers fmt::fmt)
warpsweep_make_relocatable(warpsweep_tests)
gtest_discover_tests(warpsweep_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST TEST_FILTER -*/Gpu:Slurm.*
  PROPERTIES TIMEOUT 300)
# One process runs all of Slurm's tests, so that they share a cluster. They mostly wait, so they start first.
add_test(NAME Slurm.SweepsOnARealCluster COMMAND warpsweep_tests --gtest_filter=Slurm.*)
set_tests_properties(Slurm.SweepsOnARealCluster PROPERTIES SKIP_REGULAR_EXPRESSION "\\[  SKIPPED \\]" COST 200 TIMEOUT 900)
# Two at once would each warn of the other.
gtest_discover_tests(warpsweep_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST TEST_FILTER */Gpu
  PROPERTIES TIMEOUT 300 RESOURCE_LOCK gpu)

add_test(NAME Building.ItIsForThisMachinesGpusOrElseForEveryFamily
  COMMAND ${CMAKE_COMMAND} -P ${CMAKE_CURRENT_SOURCE_DIR}/architectures_test.cmake)
add_test(NAME Building.APartCannotIncludeOneThatItDoesNotLink
  COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -M "-I$<JOIN:$<TARGET_PROPERTY:warpsweep_report,INCLUDE_DIRECTORIES>,;-I>"
          -include plan/plan.hpp -include store/run.hpp -x c++ /dev/null COMMAND_EXPAND_LISTS)
set_tests_properties(Building.APartCannotIncludeOneThatItDoesNotLink PROPERTIES PASS_REGULAR_EXPRESSION "error: .?store/run.hpp")
add_test(NAME Sdk.AMistakeGivesOneShortError COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/mistakes_test.sh ${CMAKE_CUDA_COMPILER})
add_test(NAME Installed.ANewPluginRunsFromTheTarball
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed_test.sh ${PROJECT_BINARY_DIR})
add_test(NAME Tutorial.ItRunsWithNoGpuAsFarAsItSays
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tutorial_test.sh ${PROJECT_BINARY_DIR} no-gpu)
add_test(NAME Tutorial.ItRunsWholeOnAGpu COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tutorial_test.sh ${PROJECT_BINARY_DIR} gpu)
set_tests_properties(Tutorial.ItRunsWithNoGpuAsFarAsItSays Tutorial.ItRunsWholeOnAGpu
  PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK gpu)
set_tests_properties(Installed.ANewPluginRunsFromTheTarball PROPERTIES SKIP_RETURN_CODE 77 COST 100)

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/warpsweep)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/share/warpsweep/tests SYMBOLIC)

# `cmake --install build --component tests` adds these to an installed folder, to be carried to a GPU.
install(TARGETS warpsweep_tests RUNTIME_DEPENDENCY_SET test_libraries DESTINATION bin COMPONENT tests EXCLUDE_FROM_ALL)
install(RUNTIME_DEPENDENCY_SET test_libraries DESTINATION ${WARPSWEEP_LIBRARY_DIR} COMPONENT tests EXCLUDE_FROM_ALL
  PRE_EXCLUDE_REGEXES ${WARPSWEEP_SYSTEM_LIBRARIES})
install(PROGRAMS local-slurm tutorial_test.sh DESTINATION share/warpsweep/tests COMPONENT tests EXCLUDE_FROM_ALL)
install(DIRECTORY data frozen plugins DESTINATION share/warpsweep/tests COMPONENT tests EXCLUDE_FROM_ALL)
