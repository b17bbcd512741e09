# Each table becomes a string literal.
foreach(table kernel registers descriptors packets)
  file(READ tables/${table}.txt text)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS tables/${table}.txt)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/decode/registers/${table}.inc
       CONTENT "R\"table(@text@)table\"\n" @ONLY)
endforeach()

gpuscope_target(decode_registers STATIC USES decode_chips fmt::fmt)
