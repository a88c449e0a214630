enable_language(C)
find_package(GTest 1.11 REQUIRED CONFIG)
include(GoogleTest)

if(WARPSWEEP_CUDA)
  add_subdirectory(plugins)
endif()
add_subdirectory(fuzz)

file(GLOB sources CONFIGURE_DEPENDS capture/*.cpp emulated/*.cpp program/*.cpp ship/*.cpp support/*.cpp unit/*.cpp)
if(NOT WARPSWEEP_CUDA)  # Such a build has no plugins, so its program is tested on stored runs.
  file(GLOB sources CONFIGURE_DEPENDS program/reports_test.cpp program/stored_runs_test.cpp support/*.cpp unit/*.cpp)
endif()
add_executable(warpsweep_tests ${sources})
# They share most of their headers, which take longer to read than they do themselves.
set_target_properties(warpsweep_tests PROPERTIES UNITY_BUILD ON)
if(NOT CMAKE_UNITY_BUILD)
  set_target_properties(warpsweep_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 16)
endif()
target_include_directories(warpsweep_tests PRIVATE .)
target_compile_options(warpsweep_tests PRIVATE -O0)  # The tests' own code takes longer to optimise than to run.
# The exceptions add up long sums.
set_source_files_properties(unit/formulas_test.cpp unit/rounding_test.cpp PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(warpsweep_tests PRIVATE warpsweep_emulator warpsweep_gpu warpsweep_report warpsweep_workflow GTest::gmock_main
  nlohmann_json::nlohmann_json Boost::headers fmt::fmt)
warpsweep_make_relocatable(warpsweep_tests)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/warpsweep)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/share/warpsweep/tests SYMBOLIC)
if(NOT WARPSWEEP_CUDA)
  gtest_discover_tests(warpsweep_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300
    TEST_FILTER -On/*:BestCommand.*:Reports.ARefusedReport*:TimedChecks.*)  # These run kernels.
  return()
endif()

target_link_libraries(warpsweep_tests PRIVATE CUDA::toolkit)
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
add_test(NAME Building.ACompilerThatCannotBuildItStopsCMakeWithTheReason
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/toolchain_test.sh ${CMAKE_CUDA_COMPILER} -DWARPSWEEP_PLOTLY=${WARPSWEEP_PLOTLY})
add_test(NAME Building.APartCannotIncludeOneThatItDoesNotLink
  COMMAND ${CMAKE_CXX_COMPILER} -std=c++20 -M "-I$<JOIN:$<TARGET_PROPERTY:warpsweep_report,INCLUDE_DIRECTORIES>,;-I>"
          -include plan/plan.hpp -include store/run.hpp -x c++ /dev/null COMMAND_EXPAND_LISTS)
set_tests_properties(Building.APartCannotIncludeOneThatItDoesNotLink PROPERTIES PASS_REGULAR_EXPRESSION "error: .?store/run.hpp")

# A build with no CUDA differs only in core/gpu. So the program is linked once more, with that folder's stand-ins first.
add_executable(warpsweep_without_cuda $<TARGET_OBJECTS:warpsweep> $<TARGET_OBJECTS:warpsweep_library>
  ../core/gpu/without_cuda.cpp ../core/gpu/profiler/without_cupti.cpp)
target_link_libraries(warpsweep_without_cuda PRIVATE $<TARGET_PROPERTY:warpsweep_library,LINK_LIBRARIES> warpsweep_gpu)
add_test(NAME Building.WithNoCudaItConfigures COMMAND ${CMAKE_COMMAND} -S ${PROJECT_SOURCE_DIR} -B without_cuda
  -DWARPSWEEP_CUDA=OFF -DWARPSWEEP_TESTS=ON -DWARPSWEEP_PLOTLY=${WARPSWEEP_PLOTLY})
add_test(NAME Building.WithNoCudaTheProgramCompares
  COMMAND warpsweep_without_cuda compare transpose transpose-slowed WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/examples)
add_test(NAME Building.WithNoCudaTheProgramSaysWhyItHasNoGpu
  COMMAND warpsweep_without_cuda compare transpose transpose --live WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/examples)
set_tests_properties(Building.WithNoCudaTheProgramCompares PROPERTIES PASS_REGULAR_EXPRESSION "1 slower, 16 unchanged")
set_tests_properties(Building.WithNoCudaTheProgramSaysWhyItHasNoGpu
  PROPERTIES PASS_REGULAR_EXPRESSION "built without the CUDA Toolkit")

foreach(part package shortcuts triton variants)
  add_test(NAME Python.${part} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/python_test.sh ${PROJECT_BINARY_DIR}
    ${CMAKE_CURRENT_SOURCE_DIR}/python/test_${part}.py)
  set_tests_properties(Python.${part} PROPERTIES SKIP_RETURN_CODE 77 COST 30 RESOURCE_LOCK gpu)
endforeach()
add_test(NAME Sdk.AMistakeGivesOneShortError COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/mistakes_test.sh ${CMAKE_CUDA_COMPILER})
add_test(NAME Installed.ANewPluginRunsFromTheTarball
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed_test.sh ${PROJECT_BINARY_DIR})
add_test(NAME Audit.TheEmulatorJudgesEachRightAndFaultyKernelRightly COMMAND ${PROJECT_SOURCE_DIR}/tools/bench-audit --device emulator)
set_tests_properties(Audit.TheEmulatorJudgesEachRightAndFaultyKernelRightly PROPERTIES SKIP_RETURN_CODE 77 COST 90
  ENVIRONMENT "WARPSWEEP=$<TARGET_FILE:warpsweep>;WARPSWEEP_CACHE_DIR=${CMAKE_CURRENT_BINARY_DIR}/audit-cache")
add_test(NAME Tutorial.ItRunsWithNoGpuAsFarAsItSays
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tutorial_test.sh ${PROJECT_BINARY_DIR} no-gpu)
add_test(NAME Tutorial.ItRunsWholeOnAGpu COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tutorial_test.sh ${PROJECT_BINARY_DIR} gpu)
set_tests_properties(Tutorial.ItRunsWithNoGpuAsFarAsItSays Tutorial.ItRunsWholeOnAGpu
  PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK gpu)
set_tests_properties(Installed.ANewPluginRunsFromTheTarball PROPERTIES SKIP_RETURN_CODE 77 COST 100)

# `cmake --install build --component tests` adds these to an installed folder, to be carried to a GPU.
install(TARGETS warpsweep_tests RUNTIME_DEPENDENCY_SET test_libraries DESTINATION bin COMPONENT tests EXCLUDE_FROM_ALL)
install(RUNTIME_DEPENDENCY_SET test_libraries DESTINATION ${WARPSWEEP_LIBRARY_DIR} COMPONENT tests EXCLUDE_FROM_ALL
  PRE_EXCLUDE_REGEXES ${WARPSWEEP_SYSTEM_LIBRARIES})
install(PROGRAMS local-slurm tutorial_test.sh DESTINATION share/warpsweep/tests COMPONENT tests EXCLUDE_FROM_ALL)
install(DIRECTORY data frozen plugins DESTINATION share/warpsweep/tests COMPONENT tests EXCLUDE_FROM_ALL)
