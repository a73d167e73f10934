querent_layer(system LIBRARIES tomlplusplus::tomlplusplus PkgConfig::sodium)
