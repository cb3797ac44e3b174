target_sources(cascade_objects PRIVATE patch_maps.cc)

cascade_kernels(channels.cc patch_blur.cc patch_planes.cc patch_response.cc patch_tiles.cc)
