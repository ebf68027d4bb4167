heapwright_layer(report USES heap PUBLIC nlohmann_json::nlohmann_json)
