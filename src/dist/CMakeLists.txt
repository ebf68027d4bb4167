heapwright_layer(dist USES heap sim)
