warpsweep_add_part(PUBLIC warpsweep_audit warpsweep_capture warpsweep_cluster warpsweep_ship
  PRIVATE Boost::headers)
target_compile_definitions(warpsweep_workflow PUBLIC WARPSWEEP_VERSION="${PROJECT_VERSION}")
