# How this project builds its own targets. The build folder is laid out like an installed one.

set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0 CACHE STRING "How many sources are compiled as one file. 0 is a whole part")
set(WARPSWEEP_LIBRARY_DIR lib/warpsweep)
# Never installed. The C++ runtime stays the system's too: a copy of ours could be too old for a user's plugin.
set(WARPSWEEP_SYSTEM_LIBRARIES "^ld-linux" "^lib(c|m|dl|rt|pthread|gcc_s|stdc\\+\\+)\\.so")

# A designated initializer may leave fields to their defaults.
set(warnings -Wall -Wextra -Wno-missing-field-initializers)
if(WARPSWEEP_WERROR)
  list(APPEND warnings -Werror)
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--Werror=all-warnings>)
endif()
list(JOIN warnings "," nvcc_warnings)
add_compile_options("$<$<COMPILE_LANGUAGE:CXX>:${warnings};-Wpedantic;-Wconversion>"
                    "$<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=${nvcc_warnings}>")
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_GREATER_EQUAL 13)
  # This warning fires whenever a function takes a temporary and returns a reference, whatever the reference points to.
  add_compile_options($<$<COMPILE_LANGUAGE:CXX>:-Wno-dangling-reference>)
endif()

# The current folder of core/, with all its .cpp and .cu files but those that match EXCEPT, as the target warpsweep_FOLDER. Its
# include folder holds only a link to it, so a source finds "FOLDER/file.hpp" only if its target links this one.
function(warpsweep_add_part)
  cmake_parse_arguments(PARSE_ARGV 0 part "" "" "EXCEPT;PUBLIC;PRIVATE")
  get_filename_component(name ${CMAKE_CURRENT_SOURCE_DIR} NAME)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cpp *.cu)
  foreach(pattern ${part_EXCEPT})
    list(FILTER sources EXCLUDE REGEX ${pattern})
  endforeach()
  add_library(warpsweep_${name} STATIC ${sources})
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/headers)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${CMAKE_CURRENT_BINARY_DIR}/headers/${name} SYMBOLIC)
  target_include_directories(warpsweep_${name} PUBLIC ${CMAKE_CURRENT_BINARY_DIR}/headers)
  target_link_libraries(warpsweep_${name} PUBLIC ${part_PUBLIC} PRIVATE fmt::fmt ${part_PRIVATE})
  # Its sources share most of their headers, which take longer to read than they do themselves.
  set_target_properties(warpsweep_${name} PROPERTIES UNITY_BUILD ON)
  set_target_properties(warpsweep_${name} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden)
  target_precompile_headers(warpsweep_${name} REUSE_FROM warpsweep_common_headers)
  # g++ 14 cannot use the precompiled headers in a part that is built at -O1, and parses the headers again instead.
  set_target_properties(warpsweep_${name} PROPERTIES PCH_WARN_INVALID OFF)
endfunction()

# Gives a target a header that holds each of these text files as a string: page.css becomes page_css.
function(warpsweep_embed target header)
  set(source "#pragma once\n")
  foreach(file ${ARGN})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
    file(READ ${file} text)
    get_filename_component(name ${file} NAME)
    string(MAKE_C_IDENTIFIER ${name} name)
    string(APPEND source "constexpr const char* ${name} = R\"embedded(${text})embedded\";\n")
  endforeach()
  set(folder ${CMAKE_CURRENT_BINARY_DIR}/${target}_embedded)
  file(WRITE ${folder}/${header}.new "${source}")
  configure_file(${folder}/${header}.new ${folder}/${header} COPYONLY)
  target_include_directories(${target} PRIVATE ${folder})
endfunction()

# Installs these files and folders of the source into `destination`, and links to them from the build folder.
function(warpsweep_ship destination component)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/${destination})
  foreach(path ${ARGN})
    get_filename_component(name ${path} NAME)
    file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${path} ${PROJECT_BINARY_DIR}/${destination}/${name} SYMBOLIC)
    if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${path})
      install(DIRECTORY ${path} DESTINATION ${destination} COMPONENT ${component} PATTERN __pycache__ EXCLUDE)
    else()
      install(FILES ${path} DESTINATION ${destination} COMPONENT ${component})
    endif()
  endforeach()
endfunction()

# A program or library that finds the libraries installed with it, wherever the folder is moved. The old kind of search path is
# used since it holds for those libraries' own needs too.
function(warpsweep_make_relocatable target)
  get_target_property(type ${target} TYPE)
  set(path "$ORIGIN")
  if(type STREQUAL EXECUTABLE)
    string(APPEND path /../${WARPSWEEP_LIBRARY_DIR})
  endif()
  set_target_properties(${target} PROPERTIES INSTALL_RPATH ${path})
  target_link_options(${target} PRIVATE LINKER:--disable-new-dtags)
endfunction()
