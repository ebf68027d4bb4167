# heapwright_layer(NAME [USES layer...] [PUBLIC library...] [PRIVATE library...])
#
# Makes every source file under the current folder the library heapwright::NAME. Its include path holds only its
# own headers and those of the layers that it USES, so an include against the order of the layers fails to compile.
function(heapwright_layer name)
  cmake_parse_arguments(layer "" "" "USES;PUBLIC;PRIVATE" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
  add_library(heapwright_${name} STATIC ${sources})
  add_library(heapwright::${name} ALIAS heapwright_${name})
  set_target_properties(heapwright_${name} PROPERTIES EXPORT_NAME ${name})

  set(headers ${PROJECT_BINARY_DIR}/include/${name})
  file(MAKE_DIRECTORY ${headers}/heapwright)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${headers}/heapwright/${name} SYMBOLIC)
  target_include_directories(heapwright_${name} PUBLIC $<BUILD_INTERFACE:${headers}> $<INSTALL_INTERFACE:include>)
  target_compile_features(heapwright_${name} PUBLIC cxx_std_20)

  list(TRANSFORM layer_USES PREPEND heapwright::)
  target_link_libraries(heapwright_${name} PUBLIC ${layer_USES} ${layer_PUBLIC} PRIVATE ${layer_PRIVATE})
endfunction()
