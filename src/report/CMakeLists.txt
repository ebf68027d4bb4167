heapwright_layer(report USES heap sim PUBLIC nlohmann_json::nlohmann_json)
