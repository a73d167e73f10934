querent_layer(http USES app formats system mcp LIBRARIES Boost::url OpenSSL::SSL prometheus-cpp::core)
querent_embed(openapi.cpp openapi.json)
