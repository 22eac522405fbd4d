# A second HSQLDB stands in for the reader's PostgreSQL. MixedEnginesTest has a real one.
echo secret >password
#@ swap jdbc:postgresql://127.0.0.1:5432/quorate => jdbc:hsqldb:mem:postgresql
#@ swap /etc/quorate/password => $PWD/password
#@ run sql.dialect=portable
quorate sql -e 'CREATE TABLE note (id INT PRIMARY KEY)' -e 'INSERT INTO note VALUES (1)'
prints '"agree":true' quorate audit --json
