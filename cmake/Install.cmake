# An installed folder can be moved, and needs only the system's C and C++ runtimes and the NVIDIA driver.

if(POLICY CMP0207)
  install(CODE "cmake_policy(SET CMP0207 NEW)" ALL_COMPONENTS)
endif()
install(TARGETS warpsweep RUNTIME_DEPENDENCY_SET libraries DESTINATION bin COMPONENT runtime)
install(RUNTIME_DEPENDENCY_SET libraries DESTINATION ${WARPSWEEP_LIBRARY_DIR} COMPONENT runtime
  PRE_EXCLUDE_REGEXES ${WARPSWEEP_SYSTEM_LIBRARIES})

warpsweep_ship(share/warpsweep runtime README.md docs examples experiments plugins)
warpsweep_ship(include sdk core/sdk/include/warpsweep)
warpsweep_ship(lib/cmake/warpsweep sdk
  cmake/AddPlugin.cmake cmake/Architectures.cmake cmake/EnableCuda.cmake cmake/warpsweepConfig.cmake
  core/sdk/emulator core/sdk/exports.map)

include(CMakePackageConfigHelpers)
set(version_file ${PROJECT_BINARY_DIR}/lib/cmake/warpsweep/warpsweepConfigVersion.cmake)
write_basic_package_version_file(${version_file} COMPATIBILITY AnyNewerVersion)
install(FILES ${version_file} DESTINATION lib/cmake/warpsweep COMPONENT sdk)

set(CPACK_GENERATOR TGZ)
set(CPACK_PACKAGE_FILE_NAME warpsweep-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
include(CPack)
