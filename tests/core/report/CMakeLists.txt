target_sources(core_tests PRIVATE report_test.cc)
