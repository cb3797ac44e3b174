find_package(pugixml CONFIG REQUIRED)

target_sources(cascade_objects PRIVATE
  model.cc xml_fields.cc xml_old_format.cc xml_reader.cc xml_writer.cc)
target_link_libraries(cascade_objects PUBLIC pugixml::pugixml)
