warpsweep_add_part(PUBLIC warpsweep_system
  PRIVATE Boost::headers ${CMAKE_DL_LIBS})
target_compile_definitions(warpsweep_registry PRIVATE BOOST_DLL_USE_STD_FS)
