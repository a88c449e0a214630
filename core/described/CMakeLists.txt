warpsweep_add_part(PUBLIC warpsweep_binary warpsweep_build warpsweep_data warpsweep_device warpsweep_plan warpsweep_registry nlohmann_json::nlohmann_json
  PRIVATE warpsweep_ptx Boost::headers ${CMAKE_DL_LIBS})
