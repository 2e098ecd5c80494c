"""What a stretch of calls computes, as a graph, and where a dataflow pattern matches in it."""
