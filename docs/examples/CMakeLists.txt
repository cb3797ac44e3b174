# A project of its own against an installed cascaded, and also part of this repository's tests.
cmake_minimum_required(VERSION 3.25)
project(cascade_examples C CXX)

if(NOT TARGET cascade::cascade)
  find_package(cascade 0.1 REQUIRED OPTIONAL_COMPONENTS client)
endif()

foreach(name IN ITEMS detect_local train_local)
  add_executable(example_${name} ${name}.cc)
  target_link_libraries(example_${name} PRIVATE cascade::cascade)
endforeach()

if(TARGET cascade::client)
  foreach(name IN ITEMS detect_grpc train_remote)
    add_executable(example_${name} ${name}.cc)
    target_link_libraries(example_${name} PRIVATE cascade::client)
  endforeach()
endif()
