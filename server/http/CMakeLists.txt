file(GLOB console CONFIGURE_DEPENDS console/*.css console/*.html console/*.js console/*.svg)
add_custom_command(OUTPUT console_files.cc
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=console_files.cc "-DFILES=${console}"
          -P ${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake
  DEPENDS embed.cmake ${console}
  VERBATIM)
add_library(cascade_console STATIC console_files.cc)
target_include_directories(cascade_console PRIVATE ${PROJECT_SOURCE_DIR})

target_sources(cascade_server PRIVATE
  departure.cc dispatch.cc http_server.cc query.cc routes.cc same_site.cc)
target_link_libraries(cascade_server PRIVATE cascade_console)
