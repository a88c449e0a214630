# warpsweep_add_plugin(NAME [GPU_ONLY] source.cu...) builds NAME.so for the GPU, and unless GPU_ONLY, NAME.emu.so for the
# emulator. With WARPSWEEP_CUDA off, it builds only the second. Definitions and include folders given to the target NAME
# hold for both.

# Plugins are loaded side by side, so each exports its entry point and nothing else.
function(warpsweep_make_module target file_name)
  get_target_property(sdk warpsweep::sdk WARPSWEEP_SDK_DIR)
  set_target_properties(${target} PROPERTIES
    PREFIX ""
    OUTPUT_NAME ${file_name}
    CXX_VISIBILITY_PRESET hidden
    CUDA_VISIBILITY_PRESET hidden)
  target_link_libraries(${target} PRIVATE warpsweep::sdk ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE "$<HOST_LINK:LINKER:--version-script=${sdk}/exports.map>")
endfunction()

# Compiles sources so that their objects hold the PTX that the emulator runs.
function(warpsweep_add_ptx_objects target)
  get_target_property(sdk warpsweep::sdk WARPSWEEP_SDK_DIR)
  add_library(${target} OBJECT ${ARGN})
  set_target_properties(${target} PROPERTIES
    CUDA_ARCHITECTURES OFF CUDA_STANDARD 20 CUDA_VISIBILITY_PRESET hidden POSITION_INDEPENDENT_CODE ON)
  file(STRINGS ${sdk}/emulator.flags flags)
  target_compile_options(${target} PRIVATE "$<$<COMPILE_LANGUAGE:CUDA>:${flags}>")
endfunction()

# Links those objects with the stand-in for CUDA's runtime into NAME.emu.so, as the target NAME_emu.
function(warpsweep_add_emulator_module name objects)
  get_target_property(sdk warpsweep::sdk WARPSWEEP_SDK_DIR)
  add_library(${name}_emu MODULE $<TARGET_OBJECTS:${objects}>)
  warpsweep_make_module(${name}_emu ${name}.emu)
  set_target_properties(${name}_emu PROPERTIES CUDA_RUNTIME_LIBRARY None CUDA_RESOLVE_DEVICE_SYMBOLS OFF
    LINKER_LANGUAGE CXX CXX_LINKER_LAUNCHER "env;READELF=${CMAKE_READELF};bash;${sdk}/link_for_emulator.sh")
  target_link_libraries(${name}_emu PRIVATE warpsweep::stand_in)
endfunction()

# Writes NAME.sources beside the plugin, so that the runner can say when it is older than one of them.
function(warpsweep_list_sources target name)
  set(lines "")
  foreach(source ${ARGN})
    get_filename_component(path ${source} ABSOLUTE)
    string(APPEND lines "${path}\n")
  endforeach()
  file(GENERATE OUTPUT $<TARGET_FILE_DIR:${target}>/${name}.sources CONTENT "${lines}")
endfunction()

function(warpsweep_add_plugin name)
  # SOURCE_ENGINE is accepted, and changes nothing.
  cmake_parse_arguments(PARSE_ARGV 1 plugin "GPU_ONLY;SOURCE_ENGINE" "" "")
  set(sources ${plugin_UNPARSED_ARGUMENTS})
  add_library(${name} MODULE ${sources})
  warpsweep_make_module(${name} ${name})
  set_target_properties(${name} PROPERTIES CUDA_STANDARD 20 CUDA_RUNTIME_LIBRARY Static)
  # An audit disturbs the PTX, so each architecture keeps its own.
  get_target_property(architectures ${name} CUDA_ARCHITECTURES)
  list(TRANSFORM architectures REPLACE "-real$" "")
  list(REMOVE_DUPLICATES architectures)
  set_target_properties(${name} PROPERTIES CUDA_ARCHITECTURES "${architectures}")
  # With no build type the host's code, which makes the inputs and references, would not be optimised.
  target_compile_options(${name} PRIVATE $<$<CONFIG:>:-O2>)
  if(plugin_GPU_ONLY)
    warpsweep_list_sources(${name} ${name} ${sources})
    return()
  endif()

  if(NOT WARPSWEEP_CUDA)
    set_target_properties(${name} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
  warpsweep_add_ptx_objects(${name}_ptx ${sources})
  target_compile_options(${name}_ptx PRIVATE $<TARGET_PROPERTY:${name},COMPILE_OPTIONS>)
  target_compile_definitions(${name}_ptx PRIVATE $<TARGET_PROPERTY:${name},COMPILE_DEFINITIONS>)
  target_include_directories(${name}_ptx PRIVATE $<TARGET_PROPERTY:${name},INCLUDE_DIRECTORIES>)
  warpsweep_add_emulator_module(${name} ${name}_ptx)
  # Those of NAME's libraries that are CUDA's are not needed, and the linker leaves them out.
  target_link_libraries(${name}_emu PRIVATE $<TARGET_PROPERTY:${name},LINK_LIBRARIES>)
  target_link_options(${name}_emu PRIVATE LINKER:--as-needed)
  if(NOT CMAKE_LIBRARY_OUTPUT_DIRECTORY)
    set_target_properties(${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
  endif()
  set_target_properties(${name}_emu PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY "$<TARGET_GENEX_EVAL:${name},$<TARGET_PROPERTY:${name},LIBRARY_OUTPUT_DIRECTORY>>")
  warpsweep_list_sources(${name}_emu ${name} ${sources})
endfunction()
