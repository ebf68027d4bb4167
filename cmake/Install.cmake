# The program, and the layers that a collector of one's own builds against. The tree can be moved.
include(CMakePackageConfigHelpers)

install(TARGETS heapwright RUNTIME DESTINATION bin)

foreach(layer ${HEAPWRIGHT_LAYERS})
  install(TARGETS heapwright_${layer} EXPORT heapwright-targets ARCHIVE DESTINATION lib)
  install(DIRECTORY src/${layer} DESTINATION include/heapwright FILES_MATCHING PATTERN "*.hpp")
endforeach()

install(EXPORT heapwright-targets NAMESPACE heapwright:: DESTINATION lib/cmake/heapwright)
write_basic_package_version_file(heapwright-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES cmake/heapwright-config.cmake ${PROJECT_BINARY_DIR}/heapwright-config-version.cmake
        DESTINATION lib/cmake/heapwright)
install(DIRECTORY workloads DESTINATION share/heapwright)
install(DIRECTORY examples/collector DESTINATION share/heapwright/examples)
