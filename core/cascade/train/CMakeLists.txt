find_package(nlohmann_json CONFIG REQUIRED)

target_sources(cascade_objects PRIVATE
  backgrounds.cc checkpoint.cc feature_kernels.cc feature_space.cc holdout.cc miner.cc options.cc
  pictures.cc plan.cc positives.cc progress_meter.cc refill.cc sample_features.cc
  sample_integrals.cc samples.cc stage_pool.cc stage_trainer.cc survey.cc tiles.cc train.cc
  variants.cc verdict.cc
  soft/channel_family.cc soft/crop_maps.cc soft/examples.cc soft/mining.cc soft/paper_recipe.cc
  soft/patch_family.cc soft/round.cc soft/soft_plan.cc soft/train_soft.cc soft/wear.cc)
target_link_libraries(cascade_objects PRIVATE nlohmann_json::nlohmann_json)
