# unit_tests replays the files of cases/ through the targets. `make fuzz` builds the fuzzer that finds such files.
target_sources(unit_tests PRIVATE targets.cpp cases_test.cpp)
target_link_libraries(unit_tests PRIVATE heapwright_rewriter)

add_executable(fuzzer EXCLUDE_FROM_ALL fuzzer.cpp targets.cpp)
target_include_directories(fuzzer PRIVATE ..)
target_link_libraries(fuzzer PRIVATE heapwright::gclog heapwright::mop heapwright::profile heapwright::sim
                                     heapwright_rewriter)
target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
