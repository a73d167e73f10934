querent_layer(gate USES sql catalog store system PRIVATE_USES engines)
