heapwright_layer(report USES heap mop emit lift sim sweep dist gclog bench hotspot profile model PUBLIC nlohmann_json::nlohmann_json)

find_program(NODE node REQUIRED)
file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/web/*)
add_custom_command(
  OUTPUT page_template.cpp
  COMMAND ${NODE} ${PROJECT_SOURCE_DIR}/web/build.js page_template.cpp
  DEPENDS ${page_sources} ${PROJECT_SOURCE_DIR}/package-lock.json
  COMMENT "Bundling the report's page"
  VERBATIM)
target_sources(heapwright_report PRIVATE page_template.cpp)
set_source_files_properties(page_template.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
