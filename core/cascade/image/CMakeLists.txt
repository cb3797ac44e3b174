target_sources(cascade_objects PRIVATE image.cc)
