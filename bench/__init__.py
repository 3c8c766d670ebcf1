"""Benchmarks, which reach fleetmem through its gateway. `python -m bench --help` lists them."""
