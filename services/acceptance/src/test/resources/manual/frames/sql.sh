#@ run CREATE TABLE note
printed hello
prints BODY quorate sql -e 'SELECT * FROM note'

#@ skip bank.Bank because it builds with Maven; BankTest runs the application
