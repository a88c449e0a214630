# The libraries' headers that nearly every part reads are parsed once. tools/lint uses no precompiled headers,
# and so still finds a missing #include.
file(CONFIGURE OUTPUT common_headers.cpp CONTENT "")
add_library(warpsweep_common_headers OBJECT ${CMAKE_CURRENT_BINARY_DIR}/common_headers.cpp)
target_link_libraries(warpsweep_common_headers PRIVATE fmt::fmt)
set_target_properties(warpsweep_common_headers PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden
  UNITY_BUILD OFF)
target_precompile_headers(warpsweep_common_headers PRIVATE <algorithm> <array> <chrono> <cmath> <filesystem> <functional>
  <map> <memory> <optional> <ranges> <regex> <set> <sstream> <string> <unordered_map> <unordered_set> <variant> <vector>
  <fmt/format.h>)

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
    binary ptx device gpu emulator
    described draft capture verify measure worker schedule audit cluster
    results explain report ship workflow)
  add_subdirectory(${part})
endforeach()
