"""What the benchmarks are run on. All of it is made afresh, from fixed seeds."""
