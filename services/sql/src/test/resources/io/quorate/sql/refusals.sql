create table t (id int primary key, v varchar(20), at timestamp, day date)
insert into t values (1, 'a', null, null)

-- Files, programs, Java and the engine's own state.
select file_read('x') => !0AQ00 The function FILE_READ
select "FILE_READ"('x') => !0AQ00 The function FILE_READ
select public.file_write('x', 'y') => !0AQ00 The function FILE_WRITE
select * from csvread('x') => !0AQ00 The function CSVREAD
create table u (a int default length(file_read('x'))) => !0AQ00 The function FILE_READ
create table u (a int check (a > session_id())) => !0AQ00 The function SESSION_ID
create view u as select memory_free() => !0AQ00 The function MEMORY_FREE
create alias f for 'java.lang.Math.abs' => !0AQ00 CREATE ALIAS
create trigger g before insert on t call 'x' => !0AQ00 CREATE TRIGGER
create linked table u ('', 'x', '', '', 't') => !0AQ00 CREATE LINKED
create table u (a int) engine "x" => !0AQ00 ENGINE
create table u (a java_object) => !0AQ00 The type JAVA_OBJECT
runscript from 'x' => !0AQ00 RUNSCRIPT
script to 'x' => !0AQ00 SCRIPT
call 1 => !0AQ00 CALL
{call f()} => !0AQ00 The escape {CALL
shutdown => !0AQ00 SHUTDOWN
explain select 1 => !0AQ00 EXPLAIN
select * from information_schema.sessions => !3F000
select "$next"('"S"') => !0AQ00 The name "$next"
select 1; drop table t => !0AQ00 More than one statement

-- What would differ between replicas or connections.
select _rowid_ from t => !0AQ00 _ROWID_
select "_ROWID_" from t => !0AQ00 The name "_ROWID_"
select rownum() from t => !0AQ00 ROWNUM
select rand(1) => !0AQ00 RAND with an argument
select current_user => !0AQ00 CURRENT_USER
select @x => !0AQ00 @
select current value for s => !0AQ00 CURRENT VALUE FOR
select dayname(day) from t => !0AQ00 The function DAYNAME
select extract(week from day) from t => !0AQ00 The field WEEK
select cast(time '10:00:00' as timestamp) => !0AQ00 Converting a TIME
update t set at = time '10:00:00' => !0AQ00 Converting a TIME
set time zone 'Asia/Tokyo' => !0AQ00 SET
set schema other => !0AQ00 SET
delete from t limit 1 => !0AQ00 LIMIT or ORDER BY on a change
create table u (a int check (a > rand())) => !0AQ00 The time, randomness or a sequence in a check
create table u (a int check (a in (select id from t))) => !0AQ00 A parameter or subquery

-- What a dump could not carry.
create local temporary table u (a int) => !0AQ00 CREATE LOCAL
create schema other => !0AQ00 CREATE SCHEMA
create domain d as int => !0AQ00 CREATE DOMAIN
create table u (a int array) => !0AQ00 ARRAY
create table u (ǰ int check (ǰ > 0)) => !0AQ00 The unquoted name
update t set v = left('😀', 1) => !22021
update t set day = date '1000000000-01-01' => !22008

-- What has no bound on its work.
select 1 from t where v regexp 'a' => !0AQ00 REGEXP
select repeat('x', 2000000000) => !54000
select sum(id) over (order by id rows between current row and unbounded following) from t => !0AQ00 A window frame
select (1, 2) => !0AQ00 A row value

-- Mistakes.
selec 1 => !42001 Syntax error at line 1, column 1: expected a statement but found SELEC.
select 'open => !42001
select 0x1F => !42001
select from t => !42001 Syntax error at line 1, column 8: expected an expression but found FROM.
select * from nothing => !42S02 There is no table NOTHING.
select nothing from t => !42S22 Column "NOTHING" not found
select abs(1, 2) => !42000
select upper('a', 'b') => !42000
select v, count(*) from (values 1, 2) u (v) => !42803
select (select 1 union select 2) => !21000
select 1 / 0 => !22012
select next value for nothing => !42704
insert into t values (2) => !21S02
select * from t => 1,a,null,null
