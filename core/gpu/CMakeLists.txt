if(NOT WARPSWEEP_CUDA)
  file(GLOB with_cuda RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.cu)
  list(REMOVE_ITEM with_cuda without_cuda.cpp)
  warpsweep_add_part(EXCEPT ${with_cuda} profiler/ PUBLIC warpsweep_device)
  return()
endif()

find_path(CUPTI_INCLUDE_DIR cupti_range_profiler.h HINTS ${CUDAToolkit_INCLUDE_DIRS} ${CUDAToolkit_LIBRARY_ROOT}/extras/CUPTI/include)
set(links PUBLIC warpsweep_device PRIVATE warpsweep_binary warpsweep_ptx CUDA::cudart_static elfutils ${CMAKE_DL_LIBS})
if(CUPTI_INCLUDE_DIR AND TARGET CUDA::cupti)
  warpsweep_add_part(EXCEPT without_ ${links})
  get_filename_component(cupti_folder ${CUDA_cupti_LIBRARY} DIRECTORY)
  target_include_directories(warpsweep_gpu SYSTEM PRIVATE ${CUPTI_INCLUDE_DIR})
  target_compile_definitions(warpsweep_gpu PRIVATE WARPSWEEP_CUPTI_FOLDER="${cupti_folder}")
else()
  warpsweep_add_part(EXCEPT without_cuda profiler/ ${links})
  target_sources(warpsweep_gpu PRIVATE profiler/counters.cpp profiler/decoder.cpp profiler/line_table.cpp
    profiler/units.cpp profiler/without_cupti.cpp)
endif()

# The runner's own kernels use nothing that the oldest GPU lacks. So a build for several GPUs makes their PTX once,
# and keeps that PTX for GPUs that run no family's machine code, such as Jetson's sm_87.
if(CMAKE_CUDA_ARCHITECTURES MATCHES "^[0-9]+(-real)?(;[0-9]+(-real)?)+$")
  string(REPLACE "-real" "" numbers "${CMAKE_CUDA_ARCHITECTURES}")
  list(SORT numbers COMPARE NATURAL)
  list(GET numbers 0 oldest)
  list(JOIN numbers ",sm_" codes)
  set_target_properties(warpsweep_gpu PROPERTIES CUDA_ARCHITECTURES OFF)
  target_compile_options(warpsweep_gpu PRIVATE
    "$<$<COMPILE_LANGUAGE:CUDA>:-arch=compute_${oldest};-code=compute_${oldest},sm_${codes}>")
endif()
