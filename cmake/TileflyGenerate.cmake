# tilefly_generate(NAME PROBLEM text ARCHITECTURES number... [FLAGS flag...])
#
# Defines NAME, a static library to link, whose header NAME.h declares the function NAME. It is generated again
# whenever an argument or the program changes. TILEFLY_PROGRAM names the program; set it to cross-compile.
function(tilefly_generate name)
  cmake_parse_arguments(PARSE_ARGV 1 given "" "PROBLEM" "ARCHITECTURES;FLAGS")
  if(NOT given_PROBLEM OR NOT given_ARCHITECTURES OR DEFINED given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR
      "write tilefly_generate(${name} PROBLEM \"fft c64 1024\" ARCHITECTURES 80 90), with the problem in quotes")
  endif()

  get_target_property(include_folders Tilefly::tilefly INTERFACE_INCLUDE_DIRECTORIES)
  list(GET include_folders 0 include_folder)
  find_program(TILEFLY_PROGRAM tilefly HINTS "${include_folder}/../bin" DOC "The program that tilefly_generate runs")
  if(NOT TILEFLY_PROGRAM)
    message(FATAL_ERROR "tilefly_generate needs the program tilefly; install it, or set TILEFLY_PROGRAM")
  endif()

  # A project without C leaves CC empty, and then the program runs cc.
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/tilefly-${name}")
  list(JOIN given_ARCHITECTURES "," architectures)
  add_custom_command(
    OUTPUT "${folder}/lib${name}.a" "${folder}/${name}.h"
    BYPRODUCTS "${folder}/${name}.c"
    COMMAND "${CMAKE_COMMAND}" -E env "CC=${CMAKE_C_COMPILER} ${CMAKE_C_COMPILER_ARG1}" "AR=${CMAKE_AR}"
      "${TILEFLY_PROGRAM}" generate "${given_PROBLEM}" --name "${name}" --arch "${architectures}" -o "${folder}"
      ${given_FLAGS}
    DEPENDS "${TILEFLY_PROGRAM}"
    COMMENT "Generating ${name} with Tilefly"
    VERBATIM)
  add_custom_target(${name}-generated DEPENDS "${folder}/lib${name}.a")

  add_library(${name} INTERFACE)
  add_dependencies(${name} ${name}-generated)
  target_include_directories(${name} INTERFACE "${folder}")
  target_link_libraries(${name} INTERFACE "${folder}/lib${name}.a" Tilefly::tilefly)
endfunction()
