target_sources(cascade_objects PRIVATE evaluate.cc figures.cc match.cc)
