-- A statement, then its outcome or the start of its error. One without either must succeed.
create table every (a boolean, b tinyint, c smallint, d int, e bigint, f real, g float, h numeric(20, 4), i char(3),
    j varchar(9), k clob, l binary(2), m varbinary(9), n blob, o date, p time(9), q timestamp(9), r time with time zone,
    s timestamp(3) with time zone, t uuid, u enum('z', 'a'))
insert into every values (true, -128, 2, 3, -9223372036854775808, 0.1, 'NaN', 1.5, 'a', '😀', 'text', x'01', x'', x'02',
    '0001-01-01', '23:59:59.999999999', '1582-10-10 01:02:03.000000004', '10:00:00-03', '2024-03-31 02:30:00.123+05:45',
    '123e4567-e89b-12d3-a456-426614174000', 'a')
insert into every default values
select i, j, cast(o as varchar), p, q, r, s from every where a => a  ,😀,0001-01-01,23:59:59.999999999,1582-10-10 01:02:03.000000004,10:00:00-03,2024-03-31 02:30:00.123+05:45
drop table every

create sequence ticket start with 10 increment by 5 maxvalue 30 no cache
create table parent (id int generated always as identity (start with 7) primary key, name varchar(9) not null,
    ticket bigint default next value for ticket, shout varchar(9) generated always as (upper(name)), unique (name),
    check (name <> 'bad'))
create table child (parent int references parent on delete cascade, n int default -1 not null)
insert into parent (name) values ('a'), ('b')
insert into child (parent) values (7), (8), (7)
select * from parent => 7,a,10,A|8,b,15,B
insert into parent (id, name) values (1, 'c') => !428C9
update parent set shout = 'x' => !428C9
update parent set name = 'a' => !23505 Unique index or primary key violation: "PARENT_NAME_KEY"
update parent set name = 'bad' where id = 7 => !23513 Check constraint violation: "PARENT_NAME_CHECK
update parent set name = null => !23502
update parent set name = 'far too long' => !22001
insert into child values (1, 1) => !23506 Referential integrity constraint violation: "CHILD_PARENT_FKEY
drop table parent => !42000 A primary key or unique constraint on PARENT
truncate table parent => !42000 PARENT is needed by the foreign key CHILD_PARENT_FKEY
drop sequence ticket => !42000 The sequence TICKET is needed by
alter table parent drop primary key => !42000

alter table parent rename column name to label
alter table parent rename to folk
update folk set label = 'bad' where id = 7 => !23513
insert into folk (label) values ('c')
select * from folk where id > 8 => 9,c,20,C
delete from folk where id = 8
select * from child => 7,-1|7,-1
alter table child add column id bigint auto_increment primary key
alter table child add (note varchar(5) default 'none' not null, extra int)
alter table child add column if not exists note int
alter table child drop column extra
select * from child => 7,-1,1,none|7,-1,2,none
insert into child (id, parent) values (1, 7) => !23505 Unique index or primary key violation: "CHILD_PKEY"

-- A definition that the rows do not allow changes nothing.
alter table child add constraint once unique (parent) => !23505
create unique index once on child (note) => !23505 Unique index or primary key violation: "ONCE"
alter table child add check (n > 0) => !23513
alter table child add foreign key (n) references folk => !23506
alter table child add column needed int not null => !23502
alter table child alter column note set data type int => !22018
alter table folk alter column label varchar(9) default (nothing) => !42000
select * from child => 7,-1,1,none|7,-1,2,none
insert into child (parent) values (1) => !23506

alter table child alter column n set data type decimal(4, 1)
alter table child alter column n set default 2.5
alter table child alter column note drop default
alter table child alter column note drop not null
alter table child alter column id restart with 50
alter table child alter column n rename to m
alter table child rename constraint child_parent_fkey to belongs
insert into child (parent) values (9)
select * from child where id > 2 => 9,2.5,50,null
alter table child drop constraint belongs
alter table child drop constraint if exists belongs
alter table if exists nothing add column a int
insert into child (parent) values (1)
create index on child (parent, m desc)
alter index child_parent_m_idx rename to by_parent
alter table child drop column m => !42S22 BY_PARENT needs a column M
drop index by_parent
drop index by_parent => !42S12
comment on table child is 'It''s here'
comment on column public.child.m is 'How many'

create view wide as select * from child
create view narrow (n) as select id from wide where id > 2
alter table child add column later int
select * from wide where id = 50 => 9,2.5,50,null
alter table child drop column m => !42000 This would break the view NARROW
drop view wide => !42000 This would break the view NARROW
create or replace view wide as select n id from narrow => !42000 This would break the view
create view broken as select nothing from child => !42S22
create view uneven (a) as select 1, 2 => !21S02
insert into narrow values (1) => !0AQ00 Changing the view NARROW
select * from narrow => 50|51
truncate table child restart identity
insert into child (parent) values (1)
select id from child => 1
drop table child cascade
select * from narrow => !42S02

select next value for ticket => 25
select nextval('ticket') => 30
select next value for ticket => !2200H
alter sequence ticket cycle
select next value for ticket => 1
alter sequence ticket restart with 29 increment by -2
select next value for ticket from folk => 27|29
create table small (id tinyint generated by default as identity (start with 127), n int)
insert into small (n) values (1)
insert into small (n) values (2) => !2200H
alter table small alter column id set data type int
insert into small (n) values (2)
select * from small => 127,1|128,2
create table "odd "" name" ("a'b" int default 1 check ("a'b" > 0), year int check (year > extract(year from date '2000-01-01')))
alter table "odd "" name" rename column year to y
insert into "odd "" name" (y) values (1999) => !23513
create table if not exists small (other int)
create table small (other int) => !42S01
create table twice (a int, a int) => !42S21
drop table if exists small, folk, nothing
