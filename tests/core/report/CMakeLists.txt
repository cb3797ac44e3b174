target_sources(core_tests PRIVATE contact_sheet_test.cc report_test.cc)
