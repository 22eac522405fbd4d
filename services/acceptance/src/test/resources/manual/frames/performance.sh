#@ skip TupleKillTest because it is a long run of another test, by Maven
#@ skip LargeTableBenchmark because it is a benchmark, run by Maven
#@ skip StorageBenchmark because it is a benchmark, run by Maven
