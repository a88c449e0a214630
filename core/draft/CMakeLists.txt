warpsweep_add_part(PUBLIC warpsweep_described
  PRIVATE Boost::headers)
