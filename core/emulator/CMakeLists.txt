warpsweep_add_part(PUBLIC warpsweep_device warpsweep_ptx
  PRIVATE Boost::headers elfutils ${CMAKE_DL_LIBS})
# The loops over a warp's lanes must be vectorised, and their arithmetic done exactly as it is written.
target_compile_options(warpsweep_emulator PRIVATE -ftree-vectorize -fno-math-errno -fno-trapping-math -ffp-contract=off)
# The precompiled headers are built without the options above, so g++ would refuse them here.
set_target_properties(warpsweep_emulator PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
