# The harness is linked into the library of each `host` or `cpu` variant, and never into the program.
add_library(warpsweep_harness STATIC harness.cpp wrapped_calls.cpp)
target_include_directories(warpsweep_harness SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_link_libraries(warpsweep_harness PRIVATE warpsweep_sdk)
# As one object, it is linked whole or not at all.
set_target_properties(warpsweep_harness PROPERTIES UNITY_BUILD ON CXX_VISIBILITY_PRESET hidden
  POSITION_INDEPENDENT_CODE ON ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${WARPSWEEP_LIBRARY_DIR})
install(TARGETS warpsweep_harness DESTINATION ${WARPSWEEP_LIBRARY_DIR} COMPONENT sdk)
