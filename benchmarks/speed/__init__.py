"""Every feature timed beside a peer: `python -m benchmarks.speed --help`."""
