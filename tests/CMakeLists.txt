find_package(GTest REQUIRED)
include(GoogleTest)

# A folder named after a layer holds that layer's unit tests. They need no JVM, so they also run under sanitizers.
set(unit_layers base trace heap sim sweep gclog hotspot profile record report)

set(sources)
foreach(folder support ${unit_layers})
  file(GLOB_RECURSE found CONFIGURE_DEPENDS ${folder}/*.cpp)
  list(APPEND sources ${found})
endforeach()
list(TRANSFORM unit_layers PREPEND heapwright:: OUTPUT_VARIABLE libraries)

add_executable(unit_tests ${sources})
target_include_directories(unit_tests PRIVATE .)
target_link_libraries(unit_tests PRIVATE ${libraries} GTest::gmock_main)
target_precompile_headers(unit_tests PRIVATE <gmock/gmock.h>)
set_source_files_properties(trace/stored_test.cpp PROPERTIES COMPILE_DEFINITIONS SOURCE_FOLDER="${PROJECT_SOURCE_DIR}")
target_compile_options(unit_tests PRIVATE -Og)
gtest_discover_tests(unit_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS unit)

if(NOT HEAPWRIGHT_SANITIZE)
  add_subdirectory(jvm)
  add_subdirectory(text)
  add_subdirectory(lab)
  add_subdirectory(commands)
endif()
add_subdirectory(web)
