heapwright_layer(record USES heap)
