heapwright_layer(profile USES heap)
