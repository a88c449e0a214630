# An installed folder can be moved, and needs only the system's C and C++ runtimes and the NVIDIA driver.

if(POLICY CMP0207)
  install(CODE "cmake_policy(SET CMP0207 NEW)" ALL_COMPONENTS)
endif()
install(TARGETS warpsweep DESTINATION bin COMPONENT runtime)
install(TARGETS warpsweep_library RUNTIME_DEPENDENCY_SET libraries DESTINATION ${WARPSWEEP_LIBRARY_DIR} COMPONENT runtime)
install(RUNTIME_DEPENDENCY_SET libraries DESTINATION ${WARPSWEEP_LIBRARY_DIR} COMPONENT runtime
  PRE_EXCLUDE_REGEXES ${WARPSWEEP_SYSTEM_LIBRARIES})

# One file of each library that is compiled in.
set(compiled_in ${WARPSWEEP_PLOTLY} ${Boost_CONFIG} ${Eigen3_CONFIG} ${nlohmann_json_CONFIG})
if(WARPSWEEP_CUDA)
  find_file(CUB_HEADER cub/cub.cuh HINTS ${CUDAToolkit_INCLUDE_DIRS} PATH_SUFFIXES cccl REQUIRED)
  list(APPEND compiled_in ${CUB_HEADER} $<TARGET_FILE:CUDA::cudart_static>)
endif()
install(CODE "
  set(compiled_in \"${compiled_in}\")
  set(system_libraries [==[${WARPSWEEP_SYSTEM_LIBRARIES}]==])
  set(program \"$<TARGET_FILE:warpsweep_library>\")
  set(script \"${PROJECT_SOURCE_DIR}/cmake/write_notices.sh\")" COMPONENT runtime)
install(CODE [[
  file(GET_RUNTIME_DEPENDENCIES LIBRARIES "${program}" RESOLVED_DEPENDENCIES_VAR bundled
    PRE_EXCLUDE_REGEXES ${system_libraries})
  execute_process(COMMAND bash "${script}" "$ENV{DESTDIR}${CMAKE_INSTALL_PREFIX}/share/warpsweep/notices"
    ${bundled} ${compiled_in} COMMAND_ERROR_IS_FATAL ANY)]] COMPONENT runtime)

warpsweep_ship(share/warpsweep runtime CHANGELOG.md README.md docs examples experiments plugins)
if(SKBUILD)
  # A wheel's command is a script in the environment's bin, and the docs look for the examples beside that folder.
  install(DIRECTORY docs examples experiments DESTINATION ${SKBUILD_DATA_DIR}/share/warpsweep COMPONENT runtime
    PATTERN __pycache__ EXCLUDE)
endif()
warpsweep_ship(${WARPSWEEP_LIBRARY_DIR}/python runtime core/python/warpsweep_host)
warpsweep_ship(include sdk core/sdk/include/warpsweep)
warpsweep_ship(lib/cmake/warpsweep sdk
  cmake/AddPlugin.cmake cmake/Architectures.cmake cmake/EnableCuda.cmake cmake/warpsweepConfig.cmake
  core/sdk/emulator.flags core/sdk/exports.map core/sdk/link_for_emulator.sh)

include(CMakePackageConfigHelpers)
set(version_file ${PROJECT_BINARY_DIR}/lib/cmake/warpsweep/warpsweepConfigVersion.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY AnyNewerVersion)
install(FILES ${version_file} DESTINATION lib/cmake/warpsweep COMPONENT sdk)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME warpsweep-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
