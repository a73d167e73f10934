querent_layer(models USES system LIBRARIES PkgConfig::curl OpenSSL::Crypto)
