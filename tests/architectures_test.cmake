# A script: cmake -P architectures_test.cmake
cmake_minimum_required(VERSION 3.22)
include(${CMAKE_CURRENT_LIST_DIR}/../cmake/Architectures.cmake)

function(expect gpus wanted)
  warpsweep_choose_architectures(chosen "${gpus}" "52;70;75;80;86;89;90;100;110;103;120;121")
  if(NOT chosen STREQUAL wanted)
    message(SEND_ERROR "For the GPUs `${gpus}` it chose `${chosen}`, and not `${wanted}`")
  endif()
endfunction()

set(every_family "75-real;80-real;90-real;100-real;110-real;120")
expect("9.0;9.0" "90")
expect("8.6;12.1" "86;121")
expect("" "${every_family}")
expect("13.0" "${every_family}")
expect("7.0;9.0" "${every_family}")
