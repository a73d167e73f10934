querent_layer(check USES sql catalog)
