# All that it takes to build warpsweep and plugins, with no root: see docs/building.md.
name: warpsweep
channels: [conda-forge, nodefaults]
dependencies:
  - cmake >=3.22
  - ninja
  - gxx 14.*
  - libboost-devel
  - yaml-cpp
  - eigen
  - fmt
  - nlohmann_json
  - simdjson
  - elfutils
  - lz4-c
  - zstd
  - plotly
  # A 13.x toolkit needs driver 580 or later on the nodes. The emulator needs nvcc too.
  - cuda-version 12.9.*
  - cuda-nvcc
  - cuda-cudart-static
  - cuda-cupti-dev
  - cuda-profiler-api
  - libcublas-dev
