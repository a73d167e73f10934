querent_layer(base LIBRARIES PkgConfig::utf8proc)
target_link_libraries(querent_base PUBLIC Boost::json fmt::fmt tl::expected Threads::Threads)
target_compile_definitions(querent_base PUBLIC QUERENT_VERSION="${PROJECT_VERSION}")
