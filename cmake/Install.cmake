# What `cmake --install` puts in place, and the Debian package that `cpack` makes of the same.
set(generated ${PROJECT_BINARY_DIR}/generated)

install(TARGETS querent DESTINATION bin)
# src/engines/duckdb/library.cpp looks for it there.
install(FILES ${DUCKDB_LIBRARY} DESTINATION lib/querent)
install(FILES ${DUCKDB_FOLDER}/package/LICENSE DESTINATION share/doc/querent RENAME copyright.duckdb)
install(FILES LICENSE DESTINATION share/doc/querent RENAME copyright)
install(DIRECTORY docs/ DESTINATION share/doc/querent)

# The program describes itself, so that the manual page and the completions cannot drift from it. The unit is made
# here too, because `--prefix` is not known any earlier.
install(CODE "set(program [[$<TARGET_FILE:querent>]])
              set(generated [[${generated}]])
              set(packaging [[${PROJECT_SOURCE_DIR}/packaging]])")
install(CODE [[
  file(MAKE_DIRECTORY ${generated})
  foreach(shell bash zsh fish)
    execute_process(COMMAND ${program} generate ${shell} OUTPUT_FILE ${generated}/${shell} COMMAND_ERROR_IS_FATAL ANY)
  endforeach()
  execute_process(COMMAND ${program} generate man COMMAND gzip -9n OUTPUT_FILE ${generated}/querent.1.gz
                  COMMAND_ERROR_IS_FATAL ANY)
  cmake_path(ABSOLUTE_PATH CMAKE_INSTALL_PREFIX OUTPUT_VARIABLE prefix)
  configure_file(${packaging}/querent.service.in ${generated}/querent.service @ONLY)
]])
install(FILES ${generated}/querent.1.gz DESTINATION share/man/man1)
install(FILES ${generated}/bash DESTINATION share/bash-completion/completions RENAME querent)
install(FILES ${generated}/zsh DESTINATION share/zsh/vendor-completions RENAME _querent)
install(FILES ${generated}/fish DESTINATION share/fish/vendor_completions.d RENAME querent.fish)
install(FILES ${generated}/querent.service DESTINATION lib/systemd/system)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The Querent authors")
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_PACKAGE_DESCRIPTION "Drafts SQL from a question, checks it against the real schema, and runs it
only when you do. For MySQL, MariaDB, PostgreSQL, SQLite and DuckDB, in a
browser, in a terminal and over MCP.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE zstd)
set(CPACK_DEBIAN_PACKAGE_SECTION database)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS ca-certificates)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "less, openssh-client")
# Only `querent demo` needs these, and installing them would remove a MySQL server's packages.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "mariadb-client-core, mariadb-server-core")
include(CPack)
