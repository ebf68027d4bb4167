heapwright_layer(emit USES mop PRIVATE PkgConfig::xxhash)

include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
heapwright_embed(heapwright_emit support heapwright::emit::support_file)
