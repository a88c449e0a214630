warpsweep_add_part(PUBLIC warpsweep_model
  PRIVATE elfutils decompressors)
