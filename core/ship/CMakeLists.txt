warpsweep_add_part(PUBLIC warpsweep_results warpsweep_worker
  PRIVATE Boost::headers)
