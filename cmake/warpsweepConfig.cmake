# What find_package(warpsweep) reads in an installed folder or a build folder. It gives warpsweep_add_plugin.

if(NOT TARGET warpsweep::sdk)
  get_filename_component(warpsweep_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  if(NOT EXISTS "${warpsweep_prefix}/lib/warpsweep/libwarpsweep_stand_in.a")
    message(FATAL_ERROR "The warpsweep in ${warpsweep_prefix} was built without CUDA, or is not built yet, so it has no sdk.")
  endif()
  add_library(warpsweep::sdk INTERFACE IMPORTED)
  set_target_properties(warpsweep::sdk PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${warpsweep_prefix}/include"
    INTERFACE_COMPILE_OPTIONS $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>  # For `explain`, ncu and compute-sanitizer.
    WARPSWEEP_SDK_DIR "${CMAKE_CURRENT_LIST_DIR}")
  add_library(warpsweep::stand_in STATIC IMPORTED)
  set_target_properties(warpsweep::stand_in PROPERTIES
    IMPORTED_LOCATION "${warpsweep_prefix}/lib/warpsweep/libwarpsweep_stand_in.a")
endif()

option(WARPSWEEP_CUDA "Build plugins for the GPU, and not only for the emulator" ON)
include("${CMAKE_CURRENT_LIST_DIR}/EnableCuda.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AddPlugin.cmake")
