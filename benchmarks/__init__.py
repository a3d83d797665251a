"""Speed and memory as ratios. Run `python -m benchmarks` on an otherwise idle machine."""
