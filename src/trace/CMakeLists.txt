heapwright_layer(trace USES base PRIVATE PkgConfig::zstd PkgConfig::xxhash ZLIB::ZLIB)
