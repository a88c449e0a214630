warpsweep_add_part(PUBLIC warpsweep_python warpsweep_spec
  PRIVATE Boost::headers nlohmann_json::nlohmann_json)
