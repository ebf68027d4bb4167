# heapwright_embed(TARGET FOLDER FUNCTION)
#
# Makes the files under FOLDER part of TARGET, which declares `std::string_view FUNCTION(std::string_view path)`.
# That gives the bytes of a file, such as "java/Mop.java", and throws std::out_of_range if there is none.
function(heapwright_embed target folder function)
  get_filename_component(folder ${folder} ABSOLUTE)
  file(GLOB_RECURSE paths CONFIGURE_DEPENDS RELATIVE ${folder} ${folder}/*)
  string(MAKE_C_IDENTIFIER ${function} stem)
  set(blobs)
  set(cases)
  set(index 0)
  foreach(path ${paths})
    math(EXPR index "${index} + 1")
    set(blob ${stem}_${index})
    string(APPEND blobs
      "asm(R\"(.pushsection .rodata\n${blob}: .incbin \"${folder}/${path}\"\n${blob}_end:\n.popsection)\");\n"
      "extern \"C\" [[gnu::visibility(\"hidden\")]] const char ${blob}[], ${blob}_end[];\n")
    string(APPEND cases "  if (path == \"${path}\") return {${blob}, ${blob}_end};\n")
  endforeach()
  string(REGEX MATCH "^(.*)::(.*)$" ignored ${function})
  set(source ${CMAKE_CURRENT_BINARY_DIR}/${stem}.cpp)
  file(GENERATE OUTPUT ${source} CONTENT "#include <stdexcept>\n#include <string>\n${blobs}
namespace ${CMAKE_MATCH_1} {\nstd::string_view ${CMAKE_MATCH_2}(std::string_view path) {
${cases}  throw std::out_of_range(std::string(path));\n}\n}\n")
  list(TRANSFORM paths PREPEND ${folder}/)
  target_sources(${target} PRIVATE ${source})
  set_source_files_properties(${source} PROPERTIES OBJECT_DEPENDS "${paths}" SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()
