# A script: cmake -DREADELF=... -DOBJECTS=... -DOUTPUT=... -P MissingCalls.cmake
#
# A plugin that holds PTX links with none of CUDA's libraries. This writes a source file with a weak definition of each
# of their functions that the objects call. One that runtime/ does not replace skips the case, and says why.

file(STRINGS ${CMAKE_CURRENT_LIST_DIR}/cuda_calls.regex pattern)
execute_process(COMMAND ${READELF} --syms --wide ${OBJECTS} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " GLOBAL +[A-Z]+ +UND [^\n ]+" undefined "${symbols}")
list(TRANSFORM undefined REPLACE ".* " "")
list(FILTER undefined INCLUDE REGEX "${pattern}")
list(REMOVE_DUPLICATES undefined)

set(source "#include \"missing_calls.hpp\"\n")
foreach(name ${undefined})
  if(name MATCHES "^__cudaRegisterLinkedBinary")
    string(APPEND source "WS_LINKED_BINARY(${name})\n")
  else()
    string(APPEND source "WS_MISSING_CALL(${name})\n")
  endif()
endforeach()
file(WRITE ${OUTPUT} "${source}")
