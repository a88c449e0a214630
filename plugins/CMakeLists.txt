foreach(name memory reduction streams transpose)
  warpsweep_add_own_plugin(${name} plugins runtime ${name}/${name}.cu)
endforeach()

warpsweep_add_own_plugin(quicksort plugins runtime quicksort/quicksort.cu quicksort/sort_recursive.cu)
set_source_files_properties(quicksort/sort_recursive.cu PROPERTIES COMPILE_OPTIONS -rdc=true)
set_target_properties(quicksort PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS ON)
