enable_language(C)
find_package(GTest 1.11 REQUIRED CONFIG)
include(GoogleTest)

foreach(name bugs clocked counted emulator_speed faults features idioms saxpy)
  warpsweep_add_own_plugin(${name} test-plugins tests plugins/${name}.cu)
endforeach()

# It includes every shipped kernel, so it is built for the emulator alone, as if there were no nvcc.
function(warpsweep_add_spoiled)
  set(WARPSWEEP_HAS_CUDA OFF)
  warpsweep_add_own_plugin(spoiled test-plugins tests plugins/spoiled.cu)
endfunction()
warpsweep_add_spoiled()

function(warpsweep_add_twin name folder value)
  warpsweep_add_own_plugin(${name} ${folder} tests plugins/twin.cu)
  target_compile_definitions(${name} PRIVATE TWIN_NAME="${name}" TWIN_VALUE=${value})
endfunction()
warpsweep_add_twin(twin_a test-plugins 1)
warpsweep_add_twin(twin_b test-plugins 2)
warpsweep_add_twin(other_gpu odd-plugins 3)
set_target_properties(other_gpu PROPERTIES CUDA_ARCHITECTURES 75-real)

add_library(bare MODULE plugins/bare.c)
warpsweep_make_module(bare bare)
target_compile_options(bare PRIVATE ${warnings} -Wpedantic)
set_target_properties(bare PROPERTIES
  C_STANDARD 11 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${WARPSWEEP_LIBRARY_DIR}/odd-plugins)

add_executable(warpsweep_tests
  program/commands_test.cpp program/emulator_test.cpp program/faults_test.cpp program/gpu_test.cpp
  program/plugins_test.cpp program/reports_test.cpp program/shipped_test.cpp program/slurm_test.cpp program/submit_test.cpp
  support/fixtures.cpp support/program.cpp
  unit/claims_test.cpp unit/cluster_test.cpp unit/comparison_test.cpp unit/expression_test.cpp unit/measuring_test.cpp unit/plan_test.cpp unit/results_test.cpp)
target_include_directories(warpsweep_tests PRIVATE .)
target_compile_options(warpsweep_tests PRIVATE -O0)  # The tests' own code takes longer to optimise than to run.
target_link_libraries(warpsweep_tests PRIVATE warpsweep_cluster warpsweep_report warpsweep_runner GTest::gmock_main)
warpsweep_make_relocatable(warpsweep_tests)
gtest_discover_tests(warpsweep_tests NO_PRETTY_VALUES DISCOVERY_MODE PRE_TEST PROPERTIES TIMEOUT 300)
add_test(NAME Installed.AMovedFolderRunsAndBuildsAPluginWithOnlyACompiler
  COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/installed_test.sh ${PROJECT_BINARY_DIR})

file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/warpsweep)
foreach(folder examples experiments tests)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/share/warpsweep/${folder} SYMBOLIC)
endforeach()

# `cmake --install build --component tests` adds these to an installed folder, to be carried to a GPU.
install(TARGETS warpsweep_tests RUNTIME_DEPENDENCY_SET test_libraries DESTINATION bin COMPONENT tests EXCLUDE_FROM_ALL)
install(RUNTIME_DEPENDENCY_SET test_libraries DESTINATION ${WARPSWEEP_LIBRARY_DIR} COMPONENT tests EXCLUDE_FROM_ALL
  PRE_EXCLUDE_REGEXES ${WARPSWEEP_SYSTEM_LIBRARIES})
install(TARGETS bare DESTINATION ${WARPSWEEP_LIBRARY_DIR}/odd-plugins COMPONENT tests EXCLUDE_FROM_ALL)
install(PROGRAMS local-slurm DESTINATION share/warpsweep/tests COMPONENT tests EXCLUDE_FROM_ALL)
install(DIRECTORY data plugins DESTINATION share/warpsweep/tests COMPONENT tests EXCLUDE_FROM_ALL)
