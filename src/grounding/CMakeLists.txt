querent_layer(grounding USES sql catalog LIBRARIES PkgConfig::utf8proc ${STEMMER_LIBRARY})
