heapwright_layer(mop USES heap)
