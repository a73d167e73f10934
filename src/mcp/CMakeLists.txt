querent_layer(mcp USES app system)
