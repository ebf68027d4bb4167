heapwright_layer(bench USES emit gclog sweep
                 PRIVATE nlohmann_json::nlohmann_json PkgConfig::xxhash tomlplusplus::tomlplusplus)

include(${PROJECT_SOURCE_DIR}/cmake/Embed.cmake)
heapwright_embed(heapwright_bench probes heapwright::bench::probe_file)
