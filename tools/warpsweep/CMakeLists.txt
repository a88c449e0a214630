file(GLOB sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX /main.cpp$)
add_library(warpsweep_library SHARED ${sources})
warpsweep_embed(warpsweep_library template_files.hpp template/CMakeLists.txt.in template/NAME.cu template/NAME.yaml)
target_link_libraries(warpsweep_library PRIVATE warpsweep_draft warpsweep_report warpsweep_workflow Boost::program_options fmt::fmt)
# Its own copy of CUDA's runtime must stay apart from PyTorch's, so the library exports only its entries.
target_link_options(warpsweep_library PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/core/sdk/exports.map)
set_target_properties(warpsweep_library PROPERTIES UNITY_BUILD ON OUTPUT_NAME warpsweep CXX_VISIBILITY_PRESET hidden
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${WARPSWEEP_LIBRARY_DIR})
warpsweep_make_relocatable(warpsweep_library)

add_executable(warpsweep main.cpp)
target_link_libraries(warpsweep PRIVATE warpsweep_library)
warpsweep_make_relocatable(warpsweep)
if(WARPSWEEP_CUDA)
  add_dependencies(warpsweep warpsweep_harness warpsweep_stand_in)  # The program links them into what it builds.
endif()
if(TARGET warpsweep_injected)
  add_dependencies(warpsweep warpsweep_injected)
endif()
