# Debian's own Python, which is the one that has python3-grpcio.
find_program(CASCADE_PYTHON python3 HINTS /usr/bin REQUIRED)

foreach(topic IN ITEMS access api cli cluster console drills evaluate examples http inspect jobs
    opencv_tools serving upgrade)
  add_test(NAME e2e.${topic} COMMAND ${CASCADE_PYTHON} -B -m unittest ${topic}_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(e2e.${topic} PROPERTIES
    ENVIRONMENT CASCADE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endforeach()

if(CASCADE_INSTALL)
  add_test(NAME e2e.install COMMAND ${CASCADE_PYTHON} -B -m unittest install_test
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(e2e.install PROPERTIES
    ENVIRONMENT CASCADE_BIN=${CMAKE_RUNTIME_OUTPUT_DIRECTORY})
endif()

# The stores' tests once more, on the other database.
add_test(NAME service.postgres
  COMMAND ${CASCADE_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/postgres.py
          $<TARGET_FILE:service_tests> --gtest_brief=1 --gtest_filter=*Store*:Catalog*)
