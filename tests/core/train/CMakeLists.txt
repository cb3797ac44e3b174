target_sources(core_tests PRIVATE features_test.cc miner_test.cc soft_test.cc train_test.cc)
