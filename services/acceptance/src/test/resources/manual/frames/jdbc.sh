#@ run CREATE TABLE note
prints BODY quorate sql -e 'SELECT * FROM note'

#@ skip bank.Bank because it builds with Maven; BankTest runs the application
