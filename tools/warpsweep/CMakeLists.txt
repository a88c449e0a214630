file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_executable(warpsweep ${sources})
warpsweep_embed(warpsweep template_files.hpp template/CMakeLists.txt.in template/NAME.cu template/NAME.yaml)
target_link_libraries(warpsweep PRIVATE warpsweep_draft warpsweep_report warpsweep_workflow Boost::program_options fmt::fmt)
set_target_properties(warpsweep PROPERTIES UNITY_BUILD ON)
warpsweep_make_relocatable(warpsweep)
if(WARPSWEEP_CUDA)
  add_dependencies(warpsweep warpsweep_harness warpsweep_stand_in)  # The program links them into what it builds.
endif()
