create table c (id int primary key, n numeric(30, 2), s varchar, d double, r real, at timestamp with time zone, b boolean)
insert into c values (1, '1.5E1', '1E300000000', 2e23, 1.1, '2024-01-01 10:00:00+01:00', 'true')
select n, b from c => 15,TRUE
-- A text is read as a number only if that is quick, wherever H2 would do it.
insert into c (id, n) values (2, '1E300000000') => !22003
insert into c (id, n) select 2, s from c => !22003
update c set n = '1E-300000000' => !22003
merge into c (id, n) key (n) values (2, '1E300000000') => !22003
select cast(repeat('9', 16000000) as numeric) => !22003
select cast(repeat('9', 16000000) as boolean) => !22003
select 1 from c where repeat('9', 16000000) => !22003
select 1 from c where n = '1E300000000' => !22003
select 1 from c where id = s => !22003
select 1 from c where n between s and s => !22003
select 1 from c where n in (1, s) => !22003
select 1 from c where n in (select s from c) => !22003
select 1 from c where (id, n) = (1, s) => !22003
select 1 from c where exists (select 1 from c o where o.n > c.s) => !22003
select n + s from c => !22003
select x * 1.5 from (select s x from c) t => !22003
select coalesce(s, n) from c => !22003
select case when id = 1 then s else n end from c => !22003
select case s when 1.5 then 1 end from c => !22003
select max(s) m from c having m > 1.5 => !22003
select s from c union select n from c => !22003
select lag(n, 1, s) over (order by id) from c => !22003
select * from (select s from c) t union select n from c => !42804
select * from (select s x from c) t join (select n x from c) u using (x) => !42804
with recursive r (x) as (select null union all select s from r, c where x is null) select x + 1.5 from r => !42804
select round(n, -100000) from c => !22003
alter table c alter column s set data type numeric => !22003
alter table c add constraint k check (s <> 1.5) => !22003
alter table c add column e numeric default '1E300000000' => !22003
create table child (parent varchar references c) => !42804
select '12' + 1, '1.5' * 2.0, id from c where n = '15' and '1' = id => 13,3,1
-- JDK 17 spells this number 1.9999999999999998E23, and JDK 19 does not.
select cast(d as varchar), d || '', upper(d), cast(r as varchar) from c => 2.0E23,2.0E23,2.0E23,1.1
select cast(d as numeric(30)) from c => 200000000000000000000000
update c set s = d, n = d
select s, n from c => 2.0E23,200000000000000000000000
select id from c where n = d and d = n and d = 200000000000000000000000 and r = 1.1 => 1
select cast(sum(d) as varchar), cast(round(d, 2) as varchar), cast(d * 1.0 as varchar) from c group by d => 2.0E23,2.0E23,2.0E23
select cast(d as int) from c => !22003 Numeric value out of range: "(a float)"
-- The rules of a named zone change with the JDK.
select timestamp with time zone '2024-01-01 10:00:00 Europe/Paris' => !22007
select cast('2024-01-01 10:00:00 CET' as timestamp) => !22007
update c set at = '2024-01-01 10:00:00 Europe/Paris' => !22007
select 1 from c where at > '2024-01-01 10:00:00 ' || 'Japan' => !22007
select extract(hour from '2024-01-01 10:00:00 Japan') => !22007
select id from c where at = '2024-01-01T09:00:00Z' and at = '2024-01-01 09:00:00 UTC' => 1
-- Unicode 14 added U+2C2F with its lower case, and Unicode 16 an upper case for U+0264.
select upper('straße ɤ жé'), lower('ΟΔΟΣ Ⱟ É') => STRASSE ɤ ЖÉ,οδος Ⱟ é
select 1 Ⱟ => !42001
select 1 größe, 2 名前, 3 "Ⱟ" => 1,2,3

-- A REAL among decimals keeps its digits.
create table measured (r real, d decimal(9, 2))
insert into measured values (0.1, 2.5)
select coalesce(r, 0.0), least(r, d) from measured => 0.1,0.1
select r from measured union select 0.1 => 0.1
