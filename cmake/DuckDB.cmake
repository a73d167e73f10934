# DuckDB's makers publish its header and its library as npm packages. Only the header is compiled in: the library
# is loaded on first use, from beside the program, because linking it would slow every start.
set(DUCKDB_VERSION 1.4.4)
set(DUCKDB_FOLDER ${PROJECT_BINARY_DIR}/duckdb-${DUCKDB_VERSION})
set(DUCKDB_LIBRARY ${DUCKDB_FOLDER}/package/libduckdb.so)

function(unpack_from_npm package sha256 member)
  if(EXISTS ${DUCKDB_FOLDER}/package/${member})
    return()
  endif()
  file(MAKE_DIRECTORY ${DUCKDB_FOLDER})
  execute_process(
    COMMAND ${NPM} pack --silent --ignore-scripts --prefer-offline ${package}
    WORKING_DIRECTORY ${DUCKDB_FOLDER}
    OUTPUT_VARIABLE archive OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  file(SHA256 ${DUCKDB_FOLDER}/${archive} actual)
  if(NOT actual STREQUAL sha256)
    message(FATAL_ERROR "${package} has the checksum ${actual}, not ${sha256}")
  endif()
  file(ARCHIVE_EXTRACT INPUT ${DUCKDB_FOLDER}/${archive} DESTINATION ${DUCKDB_FOLDER}
       PATTERNS package/${member} package/LICENSE)
  file(REMOVE ${DUCKDB_FOLDER}/${archive})
endfunction()

unpack_from_npm(duckdb@${DUCKDB_VERSION} 5bb967dcbcd517670ba5f169f238fb9d6787e53752c60ebe24386169d76941ed
                src/duckdb/src/include/duckdb.h)
unpack_from_npm(@duckdb/node-bindings-linux-x64@${DUCKDB_VERSION}-r.1
                8ac460b152cd05a95065a414879bb09e40534b1fb7a80a7afe6969b6ce039029 libduckdb.so)
file(CREATE_LINK ${DUCKDB_LIBRARY} ${PROJECT_BINARY_DIR}/libduckdb.so COPY_ON_ERROR)

add_library(duckdb_api INTERFACE)
target_include_directories(duckdb_api SYSTEM INTERFACE ${DUCKDB_FOLDER}/package/src/duckdb/src/include)
target_link_libraries(duckdb_api INTERFACE ${CMAKE_DL_LIBS})
