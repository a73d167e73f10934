# Builds web/ into one archive of compressed files, STUDIO_ARCHIVE, which the target `studio` makes.
find_package(ZLIB REQUIRED)
set(web ${PROJECT_SOURCE_DIR}/web)
set(STUDIO_ARCHIVE ${PROJECT_BINARY_DIR}/studio.archive)

add_custom_command(
  OUTPUT ${web}/node_modules/.package-lock.json
  COMMAND ${NPM} ci --ignore-scripts --no-audit --no-fund --loglevel=error
  DEPENDS ${web}/package-lock.json
  WORKING_DIRECTORY ${web}
  COMMENT "Installing the studio's packages"
  VERBATIM)
add_custom_target(studio_packages DEPENDS ${web}/node_modules/.package-lock.json)

file(GLOB_RECURSE studio_sources CONFIGURE_DEPENDS ${web}/src/*)
file(GLOB studio_configuration CONFIGURE_DEPENDS ${web}/*.html ${web}/*.json ${web}/*.ts)
add_custom_command(
  OUTPUT ${STUDIO_ARCHIVE}
  COMMAND ${CMAKE_COMMAND} -E env STUDIO_ARCHIVE=${STUDIO_ARCHIVE} ${NPM} run --silent build
  DEPENDS ${studio_sources} ${studio_configuration}
          ${PROJECT_SOURCE_DIR}/src/http/openapi.json ${PROJECT_SOURCE_DIR}/docs/security.md
  WORKING_DIRECTORY ${web}
  COMMENT "Building the studio"
  VERBATIM)
add_custom_target(studio DEPENDS ${STUDIO_ARCHIVE})
add_dependencies(studio studio_packages)
