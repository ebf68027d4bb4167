# find_package(heapwright) gives a target for each layer, such as heapwright::sim and heapwright::report.
include(CMakeFindDependencyMacro)

find_dependency(Boost 1.81)
find_dependency(fmt)
find_dependency(nlohmann_json)
find_dependency(Threads)
find_dependency(tomlplusplus)
find_dependency(ZLIB)
find_dependency(PkgConfig)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(xxhash REQUIRED IMPORTED_TARGET libxxhash)

include(${CMAKE_CURRENT_LIST_DIR}/heapwright-targets.cmake)
