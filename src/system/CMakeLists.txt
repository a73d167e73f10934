querent_layer(system LIBRARIES tomlplusplus::tomlplusplus PkgConfig::sodium Boost::url OpenSSL::Crypto)
