add_executable(drain_program drain_program.cpp)
target_link_libraries(drain_program PRIVATE heapwright::mop)
