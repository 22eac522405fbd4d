#@ skip DifferentialTest because these are long runs of other tests, by Maven
