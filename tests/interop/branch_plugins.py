"""Plugins for the example of three branches and a concatenation."""

import json


def branch_plugins(types, starts, end):
    """Yields the JSON of one that finds the region by the names of its ends, and of one that finds it by a pattern."""
    nodes = [[f"n{i}", name] for i, name in enumerate(types)]
    edges = [[f"n{port}", "n3", {"src_out_port": 0, "dst_in_port": port}] for port in range(3)]
    for region in ({"start_nodes": starts, "end_nodes": [end]}, {"pattern_nodes": nodes, "pattern_edges": edges}):
        yield json.dumps({"op_type": "Mine", "params": {"axis": 1}, "nchw_to_nhwc": {"axis": 3}, **region})
