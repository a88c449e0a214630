warpsweep_add_part(EXCEPT injected/ PUBLIC warpsweep_draft
  PRIVATE nlohmann_json::nlohmann_json elfutils Boost::headers)

# The library that is loaded into users' programs. It shares a few files with core/gpu, and not that part's CUDA runtime.
if(WARPSWEEP_CUDA AND CUPTI_INCLUDE_DIR AND TARGET CUDA::cupti)
  set(shared driver profiler/activity profiler/callbacks profiler/cupti profiler/launch_calls)
  list(TRANSFORM shared REPLACE .+ ../gpu/\\0.cpp)
  file(GLOB sources CONFIGURE_DEPENDS injected/*.cpp)
  add_library(warpsweep_injected MODULE ${sources} ${shared})
  target_include_directories(warpsweep_injected PRIVATE ..)
  target_include_directories(warpsweep_injected SYSTEM PRIVATE ${CUPTI_INCLUDE_DIR} ${CUDAToolkit_INCLUDE_DIRS})
  target_compile_definitions(warpsweep_injected PRIVATE $<TARGET_PROPERTY:warpsweep_gpu,COMPILE_DEFINITIONS>)
  target_link_libraries(warpsweep_injected PRIVATE warpsweep_device nlohmann_json::nlohmann_json fmt::fmt)
  target_link_options(warpsweep_injected PRIVATE
    LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/injected/exports.map,--as-needed,--no-undefined,-z,nodelete)
  set_target_properties(warpsweep_injected PROPERTIES UNITY_BUILD ON
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${WARPSWEEP_LIBRARY_DIR})
  warpsweep_make_relocatable(warpsweep_injected)
  install(TARGETS warpsweep_injected DESTINATION ${WARPSWEEP_LIBRARY_DIR} COMPONENT runtime)
endif()
