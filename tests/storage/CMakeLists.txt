gpuscope_tests(storage_tests USES storage)
