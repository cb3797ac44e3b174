find_package(hwy CONFIG REQUIRED)

target_sources(cascade_objects PRIVATE
  channel_kernel.cc detect.cc exact_program.cc group.cc instruction_sets.cc margin_map.cc
  patch_kernel.cc peaks.cc pyramid.cc scan_image.cc scanner.cc
  sieve_haar.cc sieve_program.cc staged_kernel.cc suppress.cc)

cascade_kernels(
  channel_trees.cc exact_kernel.cc exact_planes.cc patch_sums.cc resample.cc sieve_kernel.cc)
target_link_libraries(cascade_objects PUBLIC hwy::hwy)

# The kernels need blocks of 16 bytes, so a CPU without SIMD gets Highway's emulation and not its
# one-lane target. The tests check that emulation like every other target.
target_compile_definitions(cascade_objects PUBLIC
  HWY_BROKEN_EMU128=0 "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
