heapwright_layer(hotspot USES sim gclog)
