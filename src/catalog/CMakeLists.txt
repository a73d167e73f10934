querent_layer(catalog USES sql)
