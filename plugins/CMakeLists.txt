function(warpsweep_add_shipped_plugin name)
  warpsweep_add_plugin(${name} ${ARGN})
  target_compile_options(${name} PRIVATE -lineinfo)
  # The toolkit's own folder is the last place where a plugin's dlopen looks for cuBLAS.
  set_target_properties(${name} PROPERTIES BUILD_WITH_INSTALL_RPATH ON INSTALL_RPATH ${CUDAToolkit_LIBRARY_DIR}
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${WARPSWEEP_LIBRARY_DIR}/plugins)
  install(TARGETS ${name} ${name}_emu DESTINATION ${WARPSWEEP_LIBRARY_DIR}/plugins COMPONENT runtime)
endfunction()

foreach(name memory reduction streams transpose)
  warpsweep_add_shipped_plugin(${name} ${name}/${name}.cu)
endforeach()

warpsweep_add_shipped_plugin(quicksort quicksort/quicksort.cu quicksort/sort_recursive.cu)
set_source_files_properties(quicksort/sort_recursive.cu PROPERTIES COMPILE_OPTIONS -rdc=true)
set_target_properties(quicksort PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS ON)
