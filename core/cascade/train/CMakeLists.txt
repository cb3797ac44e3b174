find_package(nlohmann_json CONFIG REQUIRED)

target_sources(cascade_objects PRIVATE
  backgrounds.cc checkpoint.cc feature_kernels.cc feature_space.cc miner.cc options.cc plan.cc
  positives.cc progress_meter.cc refill.cc sample_features.cc sample_integrals.cc samples.cc
  stage_pool.cc stage_trainer.cc tiles.cc train.cc verdict.cc)
target_link_libraries(cascade_objects PRIVATE nlohmann_json::nlohmann_json)
