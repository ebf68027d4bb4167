add_executable(write_traces write_traces.cpp)
target_link_libraries(write_traces PRIVATE heapwright::trace)

find_program(NODE node REQUIRED)
add_test(NAME report_in_chromium COMMAND ${NODE} --test ${CMAKE_CURRENT_SOURCE_DIR}/page.test.js)
set_tests_properties(report_in_chromium PROPERTIES
  ENVIRONMENT "HEAPWRIGHT=$<TARGET_FILE:heapwright>;WRITE_TRACES=$<TARGET_FILE:write_traces>")
