warpsweep_add_part(PUBLIC warpsweep_explain
  PRIVATE Boost::headers nlohmann_json::nlohmann_json)
file(GLOB page_files CONFIGURE_DEPENDS html/web/*.html html/web/*.css html/web/*.js)
warpsweep_embed(warpsweep_report page_files.hpp ${page_files})
