warpsweep_add_part(PUBLIC warpsweep_build warpsweep_data warpsweep_device warpsweep_plan warpsweep_registry
  PRIVATE warpsweep_ptx Boost::headers ${CMAKE_DL_LIBS})
