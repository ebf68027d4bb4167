heapwright_layer(model USES heap)
