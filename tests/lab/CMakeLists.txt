# The simulator as its users meet it: the sim command, and the example collector, here and once installed.
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/collector example)

find_program(NODE node REQUIRED)
foreach(name sim example)
  add_test(NAME ${name}_commands COMMAND ${NODE} --test ${CMAKE_CURRENT_SOURCE_DIR}/${name}.test.js)
  set_property(TEST ${name}_commands PROPERTY ENVIRONMENT
    "HEAPWRIGHT=$<TARGET_FILE:heapwright>" "STICKY=$<TARGET_FILE:sticky>" "BUILD=${PROJECT_BINARY_DIR}"
    "CMAKE=${CMAKE_COMMAND}" "CMAKE_PREFIX_PATH=${CMAKE_PREFIX_PATH}" "CXX=${CMAKE_CXX_COMPILER}")
endforeach()
