# From its sources, since the library is for traced programs and so is never built with a sanitizer.
gpuscope_tests(channel_tests FOLDERS . ${PROJECT_SOURCE_DIR}/capture/channel USES recorder)
