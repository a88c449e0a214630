# The stand-in for CUDA's runtime. It is linked into plugins for the emulator, and never into the program.
add_library(warpsweep_stand_in STATIC device.cpp kernels.cpp memory.cpp streams.cpp tensor_maps.cpp textures.cpp)
add_library(warpsweep::stand_in ALIAS warpsweep_stand_in)
target_include_directories(warpsweep_stand_in SYSTEM PRIVATE ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
target_include_directories(warpsweep_stand_in PRIVATE ..)
target_link_libraries(warpsweep_stand_in PRIVATE warpsweep_sdk)
# As one object, it is linked whole or not at all.
set_target_properties(warpsweep_stand_in PROPERTIES UNITY_BUILD ON CXX_VISIBILITY_PRESET hidden
  POSITION_INDEPENDENT_CODE ON ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${WARPSWEEP_LIBRARY_DIR})
install(TARGETS warpsweep_stand_in DESTINATION ${WARPSWEEP_LIBRARY_DIR} COMPONENT sdk)
