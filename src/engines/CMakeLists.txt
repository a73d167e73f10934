querent_layer(engines USES sql catalog system LIBRARIES PkgConfig::mariadb PkgConfig::pq SQLite::SQLite3 duckdb_api)
