file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_executable(heapwright ${sources})
target_include_directories(heapwright PRIVATE .)
target_link_libraries(heapwright PRIVATE heapwright::record heapwright::report CLI11::CLI11 nlohmann_json::nlohmann_json)
