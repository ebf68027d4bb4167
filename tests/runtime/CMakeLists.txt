# A program of its own, which shows that the runtime links without any layer. It is built whenever the unit tests are.
add_executable(runtime_tests heap_test.cpp)
target_link_libraries(runtime_tests PRIVATE heapwright::runtime GTest::gtest_main)
target_compile_options(runtime_tests PRIVATE -Og)
gtest_discover_tests(runtime_tests DISCOVERY_MODE PRE_TEST PROPERTIES LABELS unit)
add_dependencies(unit_tests runtime_tests)

# For the linter. The test of the example builds it against an installation.
add_subdirectory(${PROJECT_SOURCE_DIR}/examples/function-host example EXCLUDE_FROM_ALL)
