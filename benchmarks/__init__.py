"""The measurements behind the figures in docs/. Run `python -m benchmarks --help`."""
