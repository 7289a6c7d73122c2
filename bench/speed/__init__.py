"""Timings beside the peers. `bench/run` runs the parts that `__main__` lists."""
