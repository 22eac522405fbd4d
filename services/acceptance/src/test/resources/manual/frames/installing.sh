#@ skip mvn package because it is the build that runs this test, and ArchiveIT tries what it makes
