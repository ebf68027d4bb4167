heapwright_layer(base PUBLIC fmt::fmt Boost::headers Threads::Threads)
target_compile_definitions(heapwright_base PRIVATE HEAPWRIGHT_VERSION="${PROJECT_VERSION}")
