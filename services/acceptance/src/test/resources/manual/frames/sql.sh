#@ run CREATE TABLE note
printed hello

#@ skip LogicSuite because it runs SQLite's logic tests, by Maven
