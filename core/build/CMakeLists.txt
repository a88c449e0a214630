warpsweep_add_part(PUBLIC warpsweep_spec
  PRIVATE Boost::headers elfutils decompressors)
