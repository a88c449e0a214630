# A script: cmake -DREADELF=... -DOBJECTS=... -DOUTPUT=... -P DynamicShared.cmake
#
# Each `extern __shared__` array is an undefined thread-local symbol in the objects. This writes a source file that
# defines them all as names of one buffer, which is what they are on a GPU.

execute_process(COMMAND ${READELF} --syms --wide ${OBJECTS} OUTPUT_VARIABLE symbols COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " TLS +GLOBAL +[A-Z]+ +UND [^\n ]+" undefined "${symbols}")
list(TRANSFORM undefined REPLACE ".* " "")
list(FILTER undefined EXCLUDE REGEX "^(threadIdx|blockIdx|blockDim|gridDim|_ZSt.*)$")
list(REMOVE_DUPLICATES undefined)

set(source "")
if(undefined)
  list(TRANSFORM undefined REPLACE "(.+)" ".globl \\1\n.hidden \\1\n\\1:\n")
  list(JOIN undefined "" labels)
  set(source "asm(R\"(
.pushsection .tbss,\"awT\",%nobits
.balign 65536
${labels}.size ws_dynamic_shared, 262144
ws_dynamic_shared: .zero 262144
.popsection
)\");
")
endif()
file(WRITE ${OUTPUT} "${source}")
