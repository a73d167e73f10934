querent_layer(sql)
