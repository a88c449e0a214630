warpsweep_add_part(PUBLIC warpsweep_results warpsweep_worker
  PRIVATE warpsweep_ptx Boost::headers)
warpsweep_embed(warpsweep_ship launcher_files.hpp nearest.h launching.h)
