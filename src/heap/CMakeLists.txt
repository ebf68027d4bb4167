heapwright_layer(heap USES trace)
