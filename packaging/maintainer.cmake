# Run by CPack. A package must name a maintainer: CPACK_PACKAGE_CONTACT, or else the author of the last commit.
if(NOT CPACK_PACKAGE_CONTACT)
  execute_process(COMMAND git log -1 "--format=%an <%ae>" WORKING_DIRECTORY ${CMAKE_CURRENT_LIST_DIR}
                  OUTPUT_VARIABLE CPACK_PACKAGE_CONTACT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT CPACK_PACKAGE_CONTACT)
  message(FATAL_ERROR "This is no git checkout, so name the maintainer: -D 'CPACK_PACKAGE_CONTACT=NAME <ADDRESS>'")
endif()
