find_package(nlohmann_json CONFIG REQUIRED)
find_package(pugixml CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(Utf8proc REQUIRED IMPORTED_TARGET GLOBAL libutf8proc)

target_sources(cascade_objects PRIVATE
  csv_labels.cc entries.cc files.cc image_finder.cc json_labels.cc labels.cc
  list_labels.cc load.cc objects.cc problems.cc survey.cc text.cc vec.cc xml_labels.cc yolo.cc
  yolo_configs.cc)
target_link_libraries(cascade_objects PRIVATE
  nlohmann_json::nlohmann_json pugixml::pugixml yaml-cpp PkgConfig::Utf8proc)
