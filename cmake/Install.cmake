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
install(DIRECTORY examples workloads DESTINATION share/heapwright)

# The man page is made from the commands' own help.
set(man_page ${PROJECT_BINARY_DIR}/heapwright.1)
install(CODE "execute_process(COMMAND \"$<TARGET_FILE:heapwright>\" --man OUTPUT_FILE \"${man_page}\" COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${man_page} DESTINATION share/man/man1)
install(FILES packaging/heapwright.bash DESTINATION share/bash-completion/completions RENAME heapwright)
install(FILES packaging/_heapwright DESTINATION share/zsh/vendor-completions)
install(FILES packaging/heapwright.fish DESTINATION share/fish/vendor_completions.d)
install(FILES README.md CONTRIBUTING.md LICENSE DESTINATION share/doc/heapwright)
install(DIRECTORY docs DESTINATION share/doc/heapwright)
