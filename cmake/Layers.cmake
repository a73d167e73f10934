# querent_layer(<name> [USES <layer>...] [PRIVATE_USES <layer>...] [LIBRARIES <library>...])
#
# Makes the current folder the target querent_<name>. The build fails if one of its files includes a layer other
# than base and those named, or if a header includes one that is used privately.
function(querent_layer name)
  cmake_parse_arguments(PARSE_ARGV 1 layer "" "" "USES;PRIVATE_USES;LIBRARIES")
  file(GLOB_RECURSE files CONFIGURE_DEPENDS *.cpp *.h)
  list(FILTER files EXCLUDE REGEX "/main\\.cpp$")
  if(NOT name STREQUAL base)
    list(APPEND layer_USES base)
  endif()

  list(JOIN layer_USES "|" public)
  list(JOIN layer_PRIVATE_USES "|" private)
  add_custom_command(
    OUTPUT includes.checked
    COMMAND ${CMAKE_COMMAND} -DFOLDER=${CMAKE_CURRENT_SOURCE_DIR} "-DPUBLIC=${name}|${public}" "-DPRIVATE=${private}"
            -P ${PROJECT_SOURCE_DIR}/cmake/CheckIncludes.cmake
    COMMAND ${CMAKE_COMMAND} -E touch includes.checked
    DEPENDS ${files} ${CMAKE_CURRENT_LIST_FILE}
    COMMENT "Checking the includes of src/${name}"
    VERBATIM)

  add_library(querent_${name} STATIC ${files} includes.checked)
  set_target_properties(querent_${name} PROPERTIES OPTIMIZE_DEPENDENCIES ON)
  list(TRANSFORM layer_USES PREPEND querent_)
  list(TRANSFORM layer_PRIVATE_USES PREPEND querent_)
  target_include_directories(querent_${name} PUBLIC ${PROJECT_SOURCE_DIR}/src)
  target_link_libraries(querent_${name} PUBLIC ${layer_USES} PRIVATE ${layer_PRIVATE_USES} ${layer_LIBRARIES})
endfunction()

# Builds `file` into `source`, which names it with QUERENT_EMBED.
function(querent_embed source file)
  cmake_path(ABSOLUTE_PATH file)
  set_source_files_properties(${source} PROPERTIES COMPILE_DEFINITIONS EMBEDDED_FILE="${file}" OBJECT_DEPENDS ${file})
endfunction()
