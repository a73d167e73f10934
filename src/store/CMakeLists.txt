querent_layer(store LIBRARIES SQLite::SQLite3)
