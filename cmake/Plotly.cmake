# Packs Plotly as each web page carries it: compressed with gzip, and then in base64.

set(in_python lib/python3*/site-packages/plotly/package_data)
file(GLOB plotly_folders $ENV{CONDA_PREFIX}/${in_python} $ENV{VIRTUAL_ENV}/${in_python} $ENV{HOME}/.local/${in_python})
find_file(WARPSWEEP_PLOTLY NAMES plotly.min.js plotly.js DOC "Plotly's script, version 2 or later"
  HINTS ${plotly_folders} PATHS /usr/share/python3-plotly)
if(NOT WARPSWEEP_PLOTLY)
  message(FATAL_ERROR "Reports need Plotly. Install python3-plotly, or plotly with conda or pip, "
                      "or add -DWARPSWEEP_PLOTLY=path/to/plotly.min.js")
endif()
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${WARPSWEEP_PLOTLY})

set(packed_plotly ${PROJECT_BINARY_DIR}/share/warpsweep/plotly.js.gz.base64)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/warpsweep)
execute_process(COMMAND gzip --best COMMAND base64 --wrap=0
  INPUT_FILE ${WARPSWEEP_PLOTLY} OUTPUT_FILE ${packed_plotly} COMMAND_ERROR_IS_FATAL ANY)
install(FILES ${packed_plotly} DESTINATION share/warpsweep COMPONENT runtime)
