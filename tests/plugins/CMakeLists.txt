# The plugins that the tests load, in lib/warpsweep/test-plugins and lib/warpsweep/odd-plugins.

# Their host code takes longer to optimise fully than to run. nvcc optimises their kernels regardless.
set(CMAKE_CUDA_FLAGS_RELEASE "-O1 -DNDEBUG")

function(warpsweep_place_for_tests folder)
  set_target_properties(${ARGN} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${WARPSWEEP_LIBRARY_DIR}/${folder})
  install(TARGETS ${ARGN} DESTINATION ${WARPSWEEP_LIBRARY_DIR}/${folder} COMPONENT tests EXCLUDE_FROM_ALL)
endfunction()

# A test plugin is compiled once, and linked twice. Its code for sm_90 comes from the emulator's PTX, and it has no
# other PTX, since the emulator takes the first that it finds.
set(architectures ${CMAKE_CUDA_ARCHITECTURES})
list(FILTER architectures INCLUDE REGEX "^[0-9]+[af]?(-real)?$")
list(FILTER architectures EXCLUDE REGEX "^90")
list(TRANSFORM architectures REPLACE "^([0-9af]+)$" "\\1-real")
function(warpsweep_add_test_plugin name source architectures)
  warpsweep_add_ptx_objects(${name}_ptx ${source})
  set_target_properties(${name}_ptx PROPERTIES CUDA_ARCHITECTURES "90a-real;${architectures}")
  target_link_libraries(${name}_ptx PRIVATE warpsweep::sdk)
  warpsweep_add_emulator_module(${name} ${name}_ptx)
  add_library(${name} MODULE $<TARGET_OBJECTS:${name}_ptx>)
  warpsweep_make_module(${name} ${name})
  warpsweep_place_for_tests(test-plugins ${name} ${name}_emu)
endfunction()

foreach(name bugs carrying clocked counted faults features habits idioms landscape latent types)
  warpsweep_add_test_plugin(${name} ${name}.cu "${architectures}")
endforeach()
foreach(name hazards modern)  # They use Hopper's instructions.
  warpsweep_add_test_plugin(${name} ${name}.cu "")
endforeach()
foreach(source 0.1/example 0.1/saxpy 0.2/started)
  get_filename_component(name ${source} NAME)
  warpsweep_add_test_plugin(${name} ../frozen/${source}.cu "${architectures}")
endforeach()
warpsweep_add_test_plugin(twin_a twin.cu "${architectures}")
warpsweep_add_test_plugin(twin_b twin.cu "${architectures}")
target_compile_definitions(twin_a_ptx PRIVATE TWIN_NAME="twin_a" TWIN_VALUE=1)
target_compile_definitions(twin_b_ptx PRIVATE TWIN_NAME="twin_b" TWIN_VALUE=2)

# It includes every shipped kernel, and only the emulator runs it.
warpsweep_add_ptx_objects(spoiled_ptx spoiled.cu)
target_link_libraries(spoiled_ptx PRIVATE warpsweep::sdk)
warpsweep_add_emulator_module(spoiled spoiled_ptx)
warpsweep_place_for_tests(test-plugins spoiled_emu)

# A plugin that a Hopper cannot run, or runs only from older PTX.
function(warpsweep_add_turing_twin name architecture value)
  warpsweep_add_plugin(${name} GPU_ONLY twin.cu)
  set_target_properties(${name} PROPERTIES CUDA_ARCHITECTURES ${architecture})
  target_compile_definitions(${name} PRIVATE TWIN_NAME="${name}" TWIN_VALUE=${value})
  warpsweep_place_for_tests(odd-plugins ${name})
endfunction()
warpsweep_add_turing_twin(other_gpu 75-real 3)
warpsweep_add_turing_twin(older_ptx 75-virtual 4)

# A library that knows nothing of the sdk's C++, as lib/warpsweep/FOLDER/FILE.
function(warpsweep_add_odd_library name folder file source)
  add_library(${name} MODULE ${source})
  target_compile_options(${name} PRIVATE ${warnings} -Wpedantic)
  set_target_properties(${name} PROPERTIES C_STANDARD 11 PREFIX "" OUTPUT_NAME ${file} SUFFIX "")
  warpsweep_place_for_tests(${folder} ${name})
endfunction()
warpsweep_add_odd_library(odd_bare odd-plugins bare.so bare.c)
target_link_libraries(odd_bare PRIVATE warpsweep::sdk)
warpsweep_add_odd_library(odd_doubling odd-plugins doubling.emu.so ../frozen/0.1/doubling.c)
warpsweep_add_odd_library(odd_doubling_ptx odd-plugins doubling_ptx.emu.so ../frozen/0.2/doubling_ptx.c)
warpsweep_add_odd_library(odd_foreign odd-plugins foreign.so foreign.cpp)
target_compile_definitions(odd_foreign PRIVATE ENTRY_POINT=something_else)
warpsweep_add_odd_library(odd_later_abi odd-plugins later_abi.so foreign.cpp)
target_compile_definitions(odd_later_abi PRIVATE ENTRY_POINT=warpsweep_plugin_v2)
warpsweep_add_odd_library(odd_cupti forbidding-cupti libcupti.so.${CUDAToolkit_VERSION_MAJOR} forbidding_cupti.c)
warpsweep_add_odd_library(odd_driver stand-ins libcuda.so.1 old_driver.c)
target_link_options(odd_driver PRIVATE LINKER:-soname,libcuda.so.1)
warpsweep_add_odd_library(odd_machine stand-ins other_machine.so other_machine.cpp)
target_link_libraries(odd_machine PRIVATE CUDA::toolkit ${CMAKE_DL_LIBS})
warpsweep_add_odd_library(odd_locks stand-ins no_locks.so no_locks.c)
