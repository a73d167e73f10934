querent_layer(http USES app formats system mcp LIBRARIES Boost::url OpenSSL::SSL prometheus-cpp::core ZLIB::ZLIB)
querent_embed(openapi.cpp openapi.json)
querent_embed(studio_archive.cpp ${STUDIO_ARCHIVE})
add_dependencies(querent_http studio)
