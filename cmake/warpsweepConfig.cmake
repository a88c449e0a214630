# What find_package(warpsweep) reads in an installed folder or a build folder. It gives warpsweep_add_plugin.

if(NOT TARGET warpsweep::sdk)
  get_filename_component(warpsweep_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(warpsweep::sdk INTERFACE IMPORTED)
  set_target_properties(warpsweep::sdk PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${warpsweep_prefix}/include"
    INTERFACE_COMPILE_OPTIONS $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>  # For `explain`, ncu and compute-sanitizer.
    WARPSWEEP_SDK_DIR "${CMAKE_CURRENT_LIST_DIR}")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/EnableCuda.cmake")
if(NOT WARPSWEEP_HAS_CUDA AND NOT warpsweep_FIND_QUIETLY)
  message(STATUS "warpsweep: with no nvcc, plugins are built for the emulator alone")
endif()
include("${CMAKE_CURRENT_LIST_DIR}/AddPlugin.cmake")
