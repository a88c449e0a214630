# yaml-cpp's target gained its namespace in 0.8.
warpsweep_add_part(PUBLIC warpsweep_system
  PRIVATE $<IF:$<TARGET_EXISTS:yaml-cpp::yaml-cpp>,yaml-cpp::yaml-cpp,yaml-cpp>)
