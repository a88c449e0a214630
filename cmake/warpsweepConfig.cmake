# What find_package(warpsweep) reads in an installed folder. It gives warpsweep_add_plugin.

if(NOT TARGET warpsweep::sdk)
  get_filename_component(warpsweep_prefix "${CMAKE_CURRENT_LIST_DIR}/../../.." ABSOLUTE)
  add_library(warpsweep::sdk INTERFACE IMPORTED)
  set_target_properties(warpsweep::sdk PROPERTIES
    INTERFACE_INCLUDE_DIRECTORIES "${warpsweep_prefix}/include"
    WARPSWEEP_SDK_DIR "${CMAKE_CURRENT_LIST_DIR}")
endif()

include("${CMAKE_CURRENT_LIST_DIR}/EnableCuda.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/AddPlugin.cmake")
