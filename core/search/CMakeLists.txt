warpsweep_add_part(PUBLIC warpsweep_plan
  PRIVATE Eigen3::Eigen)
