heapwright_layer(gclog USES trace)
