target_sources(cascade_objects PRIVATE files.cc vec.cc)
