warpsweep_add_part(PUBLIC warpsweep_device warpsweep_registry warpsweep_spec warpsweep_store
  PRIVATE Boost::headers)
