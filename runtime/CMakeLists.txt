# The native collectors. They use no layer, so that they can be linked alone.
pkg_check_modules(boehm REQUIRED IMPORTED_TARGET bdw-gc>=8.2)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(heapwright_runtime STATIC ${sources})
add_library(heapwright::runtime ALIAS heapwright_runtime)
# A program that does not name Boehm's collector must not have to link it.
set_source_files_properties(collectors/boehm.cpp flags.cpp mop/mop.cpp mop/threads.cpp mop/census.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# The built tree has it where the installed one does, since emitted programs find it from bin/heapwright.
set_target_properties(heapwright_runtime PROPERTIES
  EXPORT_NAME runtime
  ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/include/heapwright)
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR} ${PROJECT_BINARY_DIR}/include/heapwright/runtime SYMBOLIC)
target_include_directories(heapwright_runtime
  PUBLIC $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/include> $<INSTALL_INTERFACE:include>)
target_compile_features(heapwright_runtime PUBLIC cxx_std_20)
target_link_libraries(heapwright_runtime PRIVATE Threads::Threads $<BUILD_INTERFACE:PkgConfig::boehm> $<INSTALL_INTERFACE:gc>)
add_dependencies(heapwright heapwright_runtime)

install(TARGETS heapwright_runtime EXPORT heapwright-targets ARCHIVE DESTINATION lib)
install(FILES heap.hpp object.hpp DESTINATION include/heapwright/runtime)
install(FILES mop/mop.hpp DESTINATION include/heapwright/runtime/mop)
