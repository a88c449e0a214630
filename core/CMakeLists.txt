# Each part sees only the parts that it links, which come before it here.

add_library(warpsweep_sdk INTERFACE)
add_library(warpsweep::sdk ALIAS warpsweep_sdk)
target_include_directories(warpsweep_sdk INTERFACE sdk/include)
set_target_properties(warpsweep_sdk PROPERTIES WARPSWEEP_SDK_DIR ${CMAKE_CURRENT_SOURCE_DIR}/sdk)
if(WARPSWEEP_CUDA)
  add_subdirectory(stand_in)
  add_subdirectory(harness)
endif()

foreach(part
    model system python data spec plan search build registry store
    ptx device gpu emulator
    described draft capture verify measure worker schedule audit cluster
    results explain report ship workflow)
  add_subdirectory(${part})
endforeach()
