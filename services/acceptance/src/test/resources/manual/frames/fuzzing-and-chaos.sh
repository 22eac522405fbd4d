#@ skip scripts/fuzz wire because it builds with Maven, and fuzzes for minutes
#@ skip scripts/chaos because it is a synopsis, of a run of minutes
#@ skip scripts/experiment misbehaviour because it is a synopsis, of a run of minutes
#@ skip scripts/attacks because it is a synopsis, of a run of minutes
