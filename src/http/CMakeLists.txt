querent_layer(http USES app formats system mcp LIBRARIES Boost::url OpenSSL::SSL prometheus-cpp::core)
set_source_files_properties(openapi.cpp PROPERTIES
  COMPILE_DEFINITIONS OPENAPI_FILE="${CMAKE_CURRENT_SOURCE_DIR}/openapi.json"
  OBJECT_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/openapi.json)
