warpsweep_add_part(PUBLIC warpsweep_model
  PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
