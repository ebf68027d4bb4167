heapwright_layer(lift USES heap mop)
