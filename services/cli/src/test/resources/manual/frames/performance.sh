#@ skip TupleKillTest because it is a long run of another test, by Maven
