# What `cmake --install` installs, and the packages that CPack makes of it.
include(CMakePackageConfigHelpers)

install(TARGETS riffle)
install(TARGETS riffle_shared riffle_static riffle_llvm EXPORT riffle INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS ${stand_ins} LIBRARY DESTINATION ${stand_in_folder})
install(DIRECTORY include/riffle TYPE INCLUDE)
install(FILES packaging/riffle.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES packaging/completion.bash DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions RENAME riffle)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/riffle)
install(EXPORT riffle NAMESPACE riffle:: FILE riffle-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(riffle-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/riffle-config-version.cmake DESTINATION ${package_folder})

# riffle.pc finds the header from its own place, so that an installed tree can be moved.
file(RELATIVE_PATH pkgconfig_to_include ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(packaging/riffle.pc.in riffle.pc @ONLY)
configure_file(packaging/riffle-llvm.pc.in riffle-llvm.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/riffle.pc ${PROJECT_BINARY_DIR}/riffle-llvm.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The riffle project")
set(CPACK_PACKAGE_VENDOR "The riffle project")
set(CPACK_PACKAGE_DESCRIPTION "A stand-in for llc, and a C library with a JIT, for x86-64, AArch64, ARMv7 and POWER.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# CPack's own list of libraries would say that this package provides libLLVM.
set(control ${PROJECT_BINARY_DIR}/control)
set(provided "${PROJECT_VERSION_MAJOR} riffle (= ${PROJECT_VERSION})\n")
file(WRITE ${control}/shlibs "libriffle ${provided}libriffle-llvm ${provided}")
file(WRITE ${control}/triggers "activate-noawait ldconfig\n")
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${control}/shlibs ${control}/triggers)
include(CPack)
