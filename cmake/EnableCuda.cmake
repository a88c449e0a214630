# Enables CUDA if there is a compiler for it, and sets WARPSWEEP_HAS_CUDA.

option(WARPSWEEP_CUDA "Use the CUDA Toolkit, if there is one" ON)
option(WARPSWEEP_ALL_GPUS "Build for every family of GPUs, and not only for this machine's" OFF)
set(WARPSWEEP_HAS_CUDA OFF)
if(WARPSWEEP_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()

if(WARPSWEEP_CUDA AND CMAKE_CUDA_COMPILER)
  if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    include(${CMAKE_CURRENT_LIST_DIR}/Architectures.cmake)
    warpsweep_find_architectures(warpsweep_architectures)
    set(CMAKE_CUDA_ARCHITECTURES "${warpsweep_architectures}" CACHE STRING "The GPUs to build for")
    message(STATUS "warpsweep: building for the GPU architectures ${warpsweep_architectures}")
  endif()
  enable_language(CUDA)
  set(WARPSWEEP_HAS_CUDA ON)
  if(CMAKE_VERSION VERSION_LESS 3.25.2)  # It does not know nvcc's flag for C++20.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
endif()
