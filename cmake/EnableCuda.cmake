# Enables CUDA as a language, for this machine's GPUs unless others are asked for. It stops if there is no nvcc.

option(WARPSWEEP_ALL_GPUS "Build for every family of GPUs, and not only for this machine's" OFF)
if(NOT CMAKE_CUDA_COMPILER)
  unset(CMAKE_CUDA_COMPILER CACHE)  # An earlier attempt found none, and this one must look again.
endif()
include(CheckLanguage)
check_language(CUDA)
if(NOT CMAKE_CUDA_COMPILER)
  message(FATAL_ERROR "Kernels are built with nvcc, for the emulator too, and no working nvcc was found. Put the bin "
                      "folder of the CUDA Toolkit, 12.9 or later, on the PATH. It needs no GPU or driver.")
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
