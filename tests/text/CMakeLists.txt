find_program(NODE node REQUIRED)
add_test(NAME text_trace_commands COMMAND ${NODE} --test ${CMAKE_CURRENT_SOURCE_DIR}/commands.test.js)
set_tests_properties(text_trace_commands PROPERTIES ENVIRONMENT "HEAPWRIGHT=$<TARGET_FILE:heapwright>")
