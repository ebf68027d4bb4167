add_executable(drain_program drain_program.cpp)
target_link_libraries(drain_program PRIVATE heapwright::mop)

add_executable(native_costs native_costs.cpp)
target_link_libraries(native_costs PRIVATE heapwright::runtime)
