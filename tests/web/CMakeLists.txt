add_executable(write_traces write_traces.cpp)
target_link_libraries(write_traces PRIVATE heapwright::trace)

find_program(NODE node REQUIRED)
file(GLOB scripts CONFIGURE_DEPENDS *.test.js)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME ${name}_in_chromium COMMAND ${NODE} --test ${script})
  set_tests_properties(${name}_in_chromium PROPERTIES
    ENVIRONMENT "HEAPWRIGHT=$<TARGET_FILE:heapwright>;WRITE_TRACES=$<TARGET_FILE:write_traces>")
endforeach()
