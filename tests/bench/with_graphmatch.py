"""Usage: with_graphmatch.py IN OUT. Visits each node from Python, and then does what `gm rewrite --rules all` does."""

import collections
import sys

import graphmatch

model = graphmatch.load(sys.argv[1])
edges = collections.Counter()
for node in model.graph.nodes:
    edges[node.op] += len(node.operands) + len(node.results)
model.rewrite("all")
model.save(sys.argv[2])
