set(kernels channels.cc patch_planes.cc patch_response.cc)
target_sources(cascade_objects PRIVATE ${kernels})
set_source_files_properties(${kernels} TARGET_DIRECTORY cascade_objects PROPERTIES
  COMPILE_OPTIONS -O3)
