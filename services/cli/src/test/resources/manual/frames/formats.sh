#@ skip StorageBenchmark because it is a benchmark, run by Maven
