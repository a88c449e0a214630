# Enables CUDA as a language, for this machine's GPUs unless others are asked for. It stops unless there is an nvcc that
# can compile C++20, and that is of release WARPSWEEP_LEAST_CUDA or later, if that is set.

option(WARPSWEEP_ALL_GPUS "Build for every family of GPUs, and not only for this machine's" OFF)

# CMake would remember a compiler that fails. So nvcc is tried first, and reaches the cache only once it has worked.
function(warpsweep_find_working_nvcc)
  set(nvcc ${CMAKE_CUDA_COMPILER})
  if(NOT nvcc AND NOT "$ENV{CUDACXX}" STREQUAL "")
    get_filename_component(nvcc "$ENV{CUDACXX}" PROGRAM PROGRAM_ARGS words)
  endif()
  if(NOT nvcc)
    unset(nvcc)
    # The PATH comes first, as it does when the program builds a source.
    find_program(nvcc nvcc PATHS ENV CUDA_PATH ENV CMAKE_PREFIX_PATH PATH_SUFFIXES bin NO_CMAKE_ENVIRONMENT_PATH NO_CACHE)
  endif()
  if(NOT nvcc)
    message(FATAL_ERROR "Kernels are built with nvcc, for the emulator too, and no nvcc was found. Put the bin "
                        "folder of the CUDA Toolkit, 12.9 or later, on the PATH. It needs no GPU or driver.")
  endif()

  execute_process(COMMAND ${nvcc} --version OUTPUT_VARIABLE version ERROR_QUIET)
  if(version MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_LESS "${WARPSWEEP_LEAST_CUDA}")
    message(FATAL_ERROR "${nvcc} is of CUDA ${CMAKE_MATCH_1}, and warpsweep needs ${WARPSWEEP_LEAST_CUDA} or later. "
                        "Put a later toolkit first on the PATH, or get one from conda-forge with environment.yml.")
  endif()

  separate_arguments(flags UNIX_COMMAND "${words} $ENV{CUDAFLAGS} ${CMAKE_CUDA_FLAGS}")
  set(host_compilers ${CMAKE_CUDA_HOST_COMPILER} $ENV{CUDAHOSTCXX})
  if(host_compilers)
    list(POP_BACK host_compilers host_compiler)
    list(APPEND flags -ccbin=${host_compiler})
  endif()
  set(probe ${CMAKE_BINARY_DIR}/CMakeFiles/warpsweep_probe)
  file(WRITE ${probe}.cu "template <class> concept Any = true;\n__global__ void probe() {}\n")
  execute_process(COMMAND ${nvcc} ${flags} -std=c++20 -ptx ${probe}.cu -o ${probe}.ptx
    RESULT_VARIABLE failure OUTPUT_VARIABLE reason ERROR_VARIABLE reason)
  if(failure)
    string(REPLACE "\n" "\n  " reason "${reason}")
    message(FATAL_ERROR "${nvcc} cannot compile a kernel (${failure}):\n  ${reason}\n"
                        "If nvcc refuses this machine's g++, name another with -DCMAKE_CUDA_HOST_COMPILER.")
  endif()
  set(CMAKE_CUDA_COMPILER ${nvcc} CACHE FILEPATH "nvcc" FORCE)
  if(words)
    set(CMAKE_CUDA_COMPILER_ARG1 "${words}" CACHE STRING "The arguments that CUDACXX gave nvcc")
  endif()
  set(WARPSWEEP_WORKING_NVCC ${nvcc} CACHE INTERNAL "")
endfunction()

if(NOT WARPSWEEP_WORKING_NVCC AND NOT CMAKE_CUDA_COMPILER_LOADED)
  warpsweep_find_working_nvcc()
endif()

if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
  include(${CMAKE_CURRENT_LIST_DIR}/Architectures.cmake)
  warpsweep_find_architectures(warpsweep_architectures)
  set(CMAKE_CUDA_ARCHITECTURES "${warpsweep_architectures}" CACHE STRING "The GPUs to build for")
  message(STATUS "warpsweep: building for the GPU architectures ${warpsweep_architectures}")
endif()
enable_language(CUDA)
if(CMAKE_VERSION VERSION_LESS 3.25.2)  # It does not know nvcc's flag for C++20.
  set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
  set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
endif()
