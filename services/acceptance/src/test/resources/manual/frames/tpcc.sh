#@ skip scripts/tpcc because it is a long benchmark
