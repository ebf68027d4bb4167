# The extension needs no build. Each tests/NAME.test.js is the test tab_suspender_NAME.
find_program(NODE node REQUIRED)
file(GLOB scripts CONFIGURE_DEPENDS tests/*.test.js)
foreach(script ${scripts})
  get_filename_component(name ${script} NAME_WE)
  add_test(NAME tab_suspender_${name} COMMAND ${NODE} --test ${script})
  set_property(TEST tab_suspender_${name} PROPERTY ENVIRONMENT "HEAPWRIGHT=$<TARGET_FILE:heapwright>")
endforeach()
