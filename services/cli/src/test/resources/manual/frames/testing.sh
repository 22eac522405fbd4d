#@ skip scripts/simulate because it builds with Maven, and runs for minutes
