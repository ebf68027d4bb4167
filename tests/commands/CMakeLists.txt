# Commands as their users meet them. Each NAME.test.js here is the test NAME_commands.
find_program(NODE node REQUIRED)
file(GLOB scripts CONFIGURE_DEPENDS *.test.js)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME ${name}_commands COMMAND ${NODE} --test ${script})
  set_property(TEST ${name}_commands PROPERTY ENVIRONMENT "HEAPWRIGHT=$<TARGET_FILE:heapwright>" "BUILD=${PROJECT_BINARY_DIR}")
endforeach()
