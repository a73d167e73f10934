querent_layer(app USES sql catalog check grounding assistant formats system models store gate)
