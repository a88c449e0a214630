warpsweep_add_part(PUBLIC warpsweep_sdk
  PRIVATE Boost::headers nlohmann_json::nlohmann_json simdjson::simdjson)
