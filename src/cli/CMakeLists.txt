file(GLOB sources CONFIGURE_DEPENDS *.cpp chapters/*.cpp commands/*.cpp)
add_executable(heapwright ${sources})
target_include_directories(heapwright PRIVATE .)
target_link_libraries(heapwright PRIVATE heapwright::record heapwright::report CLI11::CLI11 nlohmann_json::nlohmann_json
                                         ${CMAKE_DL_LIBS})

# Optional, and a library of its own, so that the program starts where there is no MPI.
set(MPI_CXX_SKIP_MPICXX ON CACHE BOOL "Use only MPI's C interface")
if(NOT HEAPWRIGHT_SANITIZE)
  find_package(MPI QUIET COMPONENTS CXX)
endif()
if(MPI_CXX_FOUND)
  add_library(heapwright_mpi MODULE mpi/transport.cpp)
  target_link_libraries(heapwright_mpi PRIVATE MPI::MPI_CXX)
  set_target_properties(heapwright_mpi PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/heapwright
                                                  INSTALL_RPATH_USE_LINK_PATH ON)
  add_dependencies(heapwright heapwright_mpi)
  install(TARGETS heapwright_mpi LIBRARY DESTINATION lib/heapwright)
endif()
