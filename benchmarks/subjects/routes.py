# For Jython: finds the shortest routes from a few towns of a made-up road map.
import heapq

TOWNS = 12000
roads = dict(("town%d" % town, [("town%d" % (town * step % TOWNS), step % 17 + 1) for step in (7, 31, 613)]
              + [("town%d" % ((town + 1) % TOWNS), 20)]) for town in xrange(TOWNS))


def distances(start):
    known, queue = {}, [(0, start)]
    while queue:
        distance, town = heapq.heappop(queue)
        if town not in known:
            known[town] = distance
            for neighbour, length in roads[town]:
                heapq.heappush(queue, (distance + length, neighbour))
    return known


print [max(distances("town%d" % start).values()) for start in (1, 2)]
