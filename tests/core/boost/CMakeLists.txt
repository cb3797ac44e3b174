target_sources(core_tests PRIVATE booster_test.cc split_test.cc)
