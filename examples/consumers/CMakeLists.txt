# cmake -S . -B build -DCMAKE_PREFIX_PATH=PREFIX && cmake --build build && ctest --test-dir build
cmake_minimum_required(VERSION 3.13)
project(consumers C CXX)
enable_testing()

find_package(Tilefly 0.1 REQUIRED)

add_executable(product product.cpp)
target_compile_features(product PRIVATE cxx_std_17)
target_link_libraries(product PRIVATE Tilefly::tilefly)
add_test(NAME product COMMAND product)

if(TARGET Tilefly::static)
  add_executable(round_trip round_trip.c)
  target_link_libraries(round_trip PRIVATE Tilefly::static)
  add_test(NAME round_trip COMMAND round_trip)
endif()

include(CheckLanguage)
check_language(Fortran)
if(CMAKE_Fortran_COMPILER)
  enable_language(Fortran)
  add_executable(heat heat.f90 "${Tilefly_FORTRAN_MODULE}")
  target_link_libraries(heat PRIVATE Tilefly::tilefly)
  add_test(NAME heat COMMAND heat)
endif()
