querent_layer(formats USES sql LIBRARIES ${XLSXWRITER_LIBRARY})
