heapwright_layer(sweep USES sim)
