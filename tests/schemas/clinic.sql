create schema clinic;
create schema shared;
create extension citext;
create extension btree_gist;
create sequence shared.tickets start 500;
set search_path = clinic, public;

create type stage as enum ('open', 'it''s done');
create type amount as (value numeric, currency text);
create domain room as varchar(8) not null default 'R1' check (value ~ '^R');
create sequence receipts;
create sequence spare;
create function doubled(int) returns int immutable language sql as 'select $1 * 2';

create table wards (id int generated always as identity (start 10) primary key, room room, head int not null);
create table staff (
    id serial primary key,
    ward int not null references wards on delete cascade,
    boss int references staff on delete restrict,
    email citext not null unique,
    username varchar(40) not null,
    gender char(1) not null check (gender in ('M', 'F')),
    salary int not null check (salary > 0),
    is_primary boolean default true
);
create unique index on staff (lower(username));
create unique index on staff (ward) where is_primary;
create table "Odd: 100% ""Cases"" a.b" (
    "Year" int, "No." int, "order" stage default 'open', stages stage[], fee amount, spot point, days int,
    hours int generated always as (days * 24) stored, ticket bigint default nextval('shared.tickets'),
    receipt text collate "POSIX" default 'R-' || nextval('receipts'), during int4range,
    primary key ("Year", "No."), exclude using gist ("Year" with =, during with &&), check (days <= hours)
);
create table visits (
    id bigserial, day date, year int, number int, staff int references staff deferrable initially deferred,
    primary key (id, day), foreign key (year, number) references "Odd: 100% ""Cases"" a.b" on update cascade
) partition by range (day);
create table visits_2025 partition of visits for values from ('2025-01-01') to ('2026-01-01');
create table visits_rest partition of visits default partition by hash (id);
create table visits_rest_0 partition of visits_rest for values with (modulus 1, remainder 0);
create index on visits (staff desc);
create index own on visits_2025 (year);
create table devices (id int primary key, watts int check (watts > 0));
create table scanners (bore int) inherits (devices);
create view busy as select staff from visits;

insert into wards (head) values (2), (3);
insert into staff values
    (default, 10, 2, 'kim@example.org', 'kim_lee88', 'F', 52000, false),
    (default, 10, null, 'raj@example.org', 'rajp_1975', 'M', 61000, false),
    (default, 11, 2, 'ana@example.org', 'ana.silva', 'F', 58000, true);
alter table wards add foreign key (head) references staff;
insert into "Odd: 100% ""Cases"" a.b" ("Year", "No.", stages, fee, spot, days, during)
    values (2025, 1, '{open,"it''s done"}', '(1.5,EUR)', '(1,2)', 2, '[1,3)'), (2025, 2, '{}', null, null, 1, '[3,4)');
insert into visits (day, year, number, staff) values ('2025-03-01', 2025, 1, 1), ('2026-03-01', 2025, 2, 3);
insert into devices values (1, 5);
insert into scanners values (2, 900, 70);
select setval('spare', 41);
