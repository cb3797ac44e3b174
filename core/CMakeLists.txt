# Each folder adds its own sources and libraries to cascade_objects. The programs link the shared
# library, which exports only what is marked CASCADE_EXPORT; the core's tests link the objects.
add_library(cascade_objects OBJECT)
target_include_directories(cascade_objects PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(cascade_objects PUBLIC
  absl::status absl::statusor absl::strings absl::str_format absl::flat_hash_map absl::flat_hash_set
  OpenCV::core OpenCV::imgproc)
set_target_properties(cascade_objects PROPERTIES
  CXX_VISIBILITY_PRESET hidden
  VISIBILITY_INLINES_HIDDEN ON)

set(CASCADE_KERNEL_OPTIONS -O3 CACHE STRING "Compiler options that unroll the scanner's kernels")
function(cascade_kernels)
  target_sources(cascade_objects PRIVATE ${ARGN})
  set_source_files_properties(${ARGN} TARGET_DIRECTORY cascade_objects PROPERTIES
    COMPILE_OPTIONS "${CASCADE_KERNEL_OPTIONS}")
endfunction()

add_subdirectory(cascade/base)
add_subdirectory(cascade/boost)
add_subdirectory(cascade/dataset)
add_subdirectory(cascade/detect)
add_subdirectory(cascade/eval)
add_subdirectory(cascade/features)
add_subdirectory(cascade/image)
add_subdirectory(cascade/model)
add_subdirectory(cascade/report)
add_subdirectory(cascade/train)

add_library(cascade SHARED)
add_library(cascade::cascade ALIAS cascade)
set(public_headers
  base/export.h base/geometry.h base/status_macros.h base/stop_check.h base/thread_pool.h
  boost/loss.h
  dataset/dataset.h dataset/files.h dataset/load.h dataset/vec.h
  detect/detect.h detect/instruction_sets.h detect/margin_map.h detect/pyramid.h detect/scanner.h
  eval/evaluate.h eval/figures.h eval/match.h
  image/decode.h image/draw.h image/encode.h image/image.h
  model/features.h model/model.h model/xml.h
  report/contact_sheet.h report/panels.h report/report.h
  train/options.h train/report.h train/samples.h train/train.h)
list(TRANSFORM public_headers PREPEND cascade/)
target_sources(cascade PUBLIC FILE_SET HEADERS FILES ${public_headers})
target_link_libraries(cascade PUBLIC absl::status absl::statusor PRIVATE cascade_objects)
target_compile_features(cascade PUBLIC cxx_std_20)
set_target_properties(cascade PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${CASCADE_ABI})
