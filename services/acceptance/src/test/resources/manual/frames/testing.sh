#@ skip scripts/simulate because it builds with Maven, and runs for minutes
#@ skip -Pdeployment because it is a build
#@ skip -Dfreeze because it is a build
