# Enables CUDA if there is a compiler for it, and sets WARPSWEEP_HAS_CUDA.

option(WARPSWEEP_CUDA "Use the CUDA Toolkit, if there is one" ON)
set(WARPSWEEP_HAS_CUDA OFF)
if(WARPSWEEP_CUDA)
  include(CheckLanguage)
  check_language(CUDA)
endif()

if(WARPSWEEP_CUDA AND CMAKE_CUDA_COMPILER)
  # Not `native`: a login node has no GPU, and its build must run on the nodes that do. Machine code for sm_80 also
  # runs on sm_86 and sm_89, and the driver compiles the PTX for any other GPU from sm_75 up.
  if(NOT CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    set(CMAKE_CUDA_ARCHITECTURES "75-virtual;80-real;90-real" CACHE STRING "The GPUs to build for")
  endif()
  enable_language(CUDA)
  set(WARPSWEEP_HAS_CUDA ON)
  if(CMAKE_VERSION VERSION_LESS 3.25.2)  # It does not know nvcc's flag for C++20.
    set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
    set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)
  endif()
endif()
