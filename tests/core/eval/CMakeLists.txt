target_sources(core_tests PRIVATE evaluate_test.cc figures_test.cc)
