# warpsweep_add_plugin(NAME source.cu...) builds NAME.so, as the target NAME.

# Plugins are loaded side by side, so each exports its entry point and nothing else.
function(warpsweep_make_module target file_name)
  get_target_property(sdk warpsweep::sdk WARPSWEEP_SDK_DIR)
  set_target_properties(${target} PROPERTIES
    PREFIX ""
    OUTPUT_NAME ${file_name}
    CXX_VISIBILITY_PRESET hidden
    CUDA_VISIBILITY_PRESET hidden)
  target_link_libraries(${target} PRIVATE warpsweep::sdk ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE "$<HOST_LINK:LINKER:--version-script=${sdk}/exports.map>")
endfunction()

function(warpsweep_add_plugin name)
  if(NOT WARPSWEEP_HAS_CUDA)
    message(FATAL_ERROR "The plugin ${name} needs nvcc: put it on the PATH, or set CMAKE_CUDA_COMPILER.")
  endif()
  add_library(${name} MODULE ${ARGN})
  warpsweep_make_module(${name} ${name})
  set_target_properties(${name} PROPERTIES CUDA_STANDARD 20 CUDA_RUNTIME_LIBRARY Static)
endfunction()
