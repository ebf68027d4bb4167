heapwright_layer(sim USES heap mop)
