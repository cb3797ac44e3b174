target_sources(cascade_objects PRIVATE
  booster.cc histogram.cc quick_fit.cc sampling.cc search.cc smoothing.cc split.cc tree.cc)
