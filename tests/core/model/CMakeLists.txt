target_sources(core_tests PRIVATE model_test.cc xml_test.cc)
