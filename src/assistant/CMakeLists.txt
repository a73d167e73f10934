querent_layer(assistant USES sql catalog check grounding)
