querent_layer(cli USES app formats system mcp http LIBRARIES CLI11::CLI11 PkgConfig::edit)
add_executable(querent main.cpp)
target_link_libraries(querent PRIVATE querent_cli)
