warpsweep_add_part(PUBLIC warpsweep_system
  PRIVATE nlohmann_json::nlohmann_json)
