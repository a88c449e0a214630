# An installed folder can be moved, and needs only the system's C and C++ runtimes and the NVIDIA driver.

install(TARGETS warpsweep RUNTIME_DEPENDENCY_SET libraries DESTINATION bin COMPONENT runtime)
install(RUNTIME_DEPENDENCY_SET libraries DESTINATION ${WARPSWEEP_LIBRARY_DIR} COMPONENT runtime
  PRE_EXCLUDE_REGEXES ${WARPSWEEP_SYSTEM_LIBRARIES})

install(DIRECTORY experiments examples docs DESTINATION share/warpsweep COMPONENT runtime)
install(DIRECTORY core/sdk/include/ DESTINATION include COMPONENT sdk)
install(DIRECTORY core/sdk/emulator DESTINATION lib/cmake/warpsweep COMPONENT sdk)
install(FILES core/sdk/exports.map cmake/AddPlugin.cmake cmake/EnableCuda.cmake cmake/warpsweepConfig.cmake
  DESTINATION lib/cmake/warpsweep COMPONENT sdk)
