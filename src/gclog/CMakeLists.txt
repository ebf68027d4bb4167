heapwright_layer(gclog USES base)
