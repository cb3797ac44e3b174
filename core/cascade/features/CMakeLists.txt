cascade_kernels(channels.cc patch_planes.cc patch_response.cc)
