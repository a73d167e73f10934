querent_layer(app USES sql catalog check grounding assistant formats system models store gate)
querent_embed(sample_database.cpp sample_shop.sql)
