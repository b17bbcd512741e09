# The tables become one string literal. A later line replaces what an earlier one defined, so the order matters.
set(text "")
foreach(table kernel registers descriptors packets)
  file(READ tables/${table}.txt contents)
  string(APPEND text "${contents}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS tables/${table}.txt)
endforeach()
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/decode/registers/tables.inc
     CONTENT "R\"tables(@text@)tables\"\n" @ONLY)

gpuscope_target(decode_registers STATIC USES decode_chips fmt::fmt)
