# Scripts in other dialects, run on people(id, alpha, plain) and orders(id, item). Only people.alpha is tagged.
# `tables`: the other tables after the script. `carries`: exactly the columns of `r` that inherit the tag.
sqlite:
  names_in_any_case:
    sql: create table R as select ALPHA as A, "Plain" as B from PEOPLE
    tables: {r: [A, B]}
    carries: [A]
  unaliased_output:
    sql: create table r as select upper(alpha), plain from people
    tables: {r: ["upper(alpha)", plain]}
    carries: ["upper(alpha)"]
  repeated_name:
    sql: create table r as select plain as a, alpha as a from people
    tables: {r: [a, "a:1"]}
    carries: ["a:1"]
  repeated_name_in_subquery:
    sql: create table r as select "a:1" as a from (select plain as a, alpha as a from people)
    tables: {r: [a]}
    carries: [a]
  string_in_double_quotes:
    sql: create table r as select "text" as a, "alpha" as b from people
    tables: {r: [a, b]}
    carries: [b]
  using_keeps_the_order:
    sql: |
      insert into r select * from (select alpha, id, plain from people) join (select id, item from orders) using
      (id)
    tables: {r: [a, b, c, d]}
    carries: [a]
  replace_into:
    sql: replace into r select plain, alpha from people
    tables: {r: [a, b]}
    carries: [b]
  recursion_without_keyword:
    sql: with c(a, b) as (select alpha, plain from people union select b, a from c) insert into r select * from c
    tables: {r: [a, b]}
    carries: [a, b]
  iif:
    sql: insert into r select iif(alpha > '', plain, ''), iif(id, alpha, '') from people
    tables: {r: [a, b]}
    carries: [b]
  json_each:
    sql: insert into r select value, plain from people, json_each(alpha)
    tables: {r: [a, b]}
    carries: [a]
  temp_schema:
    sql: create table temp.t as select alpha, plain from main.people; insert into r select * from t
    tables: {r: [a, b]}
    carries: [a]
  trigger_body_does_not_run:
    sql: |
      insert into r select alpha from people; create trigger g after insert on orders begin select case when 1 then
      2 end; delete from r; end
    tables: {r: [a]}
    carries: [a]
  every_placeholder:
    sql: insert into r select alpha, ?1 || ? || :n || @m || $o || %s || %(p)s from people
    tables: {r: [a, b]}
    carries: [a]
mysql:
  replace_into:
    sql: replace into r (b, a) select ALPHA, plain from people
    tables: {r: [a, b]}
    carries: [b]
  rename_table:
    sql: create table n as select plain as a, alpha as b from people; rename table r to old, n to r
    tables: {r: [a, b], old: [a, b]}
    carries: [b]
  update_joined_table:
    sql: update people p join r on p.id = r.id set r.a = p.alpha, b = plain
    tables: {r: [id, a, b]}
    carries: [a]
  assignments_from_left_to_right:
    sql: update r set a = (select max(alpha) from people), b = a
    tables: {r: [id, a, b]}
    carries: [a, b]
  duplicate_key_values:
    sql: insert into r (id, a) select id, alpha from people on duplicate key update b = values(a)
    tables: {r: [id, a, b]}
    carries: [a, b]
  duplicate_key_from_select:
    sql: insert into r (id) select p.id from people p on duplicate key update b = alpha
    tables: {r: [id, a, b]}
    carries: [b]
  duplicate_key_row_alias:
    sql: insert into r (id, a) values (1, (select max(alpha) from people)) as n on duplicate key update b = n.a
    tables: {r: [id, a, b]}
    carries: [a, b]
  insert_set:
    sql: insert into r set a = %s, b = (select max(alpha) from people)
    tables: {r: [a, b]}
    carries: [b]
  variable:
    sql: set @v = (select max(alpha) from people); insert into r values (@v, @w)
    tables: {r: [a, b]}
    carries: [a]
  select_into_variable:
    sql: select max(alpha) into @v from people; insert into r values (1, @v)
    tables: {r: [a, b]}
    carries: [b]
  assigned_variable:
    sql: select @v := alpha from people; insert into r values (1, @v)
    tables: {r: [a, b]}
    carries: [b]
  prepared_from_variable:
    sql: set @q = 'insert into r select alpha from people'; prepare s from @q; execute s
    tables: {r: [a]}
    carries: [a]
  declared_and_selected:
    sql: create table r (a text, x int) engine=InnoDB select alpha as a from people
    tables: {r: [x, a]}
    carries: [a]
  change_column:
    sql: create table r as select alpha as a, plain as b from people; alter table r change a z text
    tables: {r: [z, b]}
    carries: [z]
  group_concat:
    sql: |
      insert into r select group_concat(plain order by alpha separator ','), group_concat(distinct alpha) from
      people
    tables: {r: [a, b]}
    carries: [b]
  if_and_interval:
    sql: |
      insert into r select if(alpha = '', plain, timestampdiff(day, id, now())), date_add(alpha, interval 1 day)
      from people
    tables: {r: [a, b]}
    carries: [b]
  json_table:
    sql: insert into r select x, plain from people, json_table(alpha, '$[*]' columns (x text path '$')) j
    tables: {r: [a, b]}
    carries: [a]
  right_join_using:
    sql: |
      insert into r select * from (select id, alpha from people) p right join (select id, item from orders) o using
      (id)
    tables: {r: [a, b, c]}
    carries: [c]
  view_with_definer:
    sql: |
      create or replace algorithm=undefined definer=`root`@`%` sql security definer view `r` as select `p`.`alpha`
      as `a`, plain as b from `people` `p`
    tables: {r: [a, b]}
    carries: [a]
  use:
    sql: use other; insert into public.r select alpha, x from public.people, orders
    tables: {r: [a, b], other.orders: [x]}
    carries: [a]
  procedure_body_does_not_run:
    sql: insert into r select alpha from people; create procedure p() begin if 1 then select 1; end if; truncate r; end
    tables: {r: [a]}
    carries: [a]
snowflake:
  swap:
    sql: create or replace table n as select alpha as a, plain as b from people; alter table r swap with n
    tables: {R: [A, B], N: [A, B]}
    carries: [A]
  clone:
    sql: create or replace transient table r clone people
    tables: {R: [ID, ALPHA, PLAIN]}
    carries: [ALPHA]
  star_modifiers:
    sql: create table r as select * exclude alpha replace (upper(alpha) as plain) rename (plain as x) from people
    tables: {R: [ID, X]}
    carries: [X]
  alias_used_later:
    sql: |
      create table r as select alpha as a, lower(a) as b, dateadd(day, 1, id) as c from people qualify row_number()
      over (order by alpha) = 1
    tables: {R: [A, B, C]}
    carries: [A, B]
  flatten:
    sql: insert into r select f.value:k::text, f.index from people, lateral flatten(input => parse_json(alpha)) f
    tables: {R: [A, B]}
    carries: [A]
  flatten_as_table:
    sql: insert into r select value, plain from people, table(flatten(alpha))
    tables: {R: [A, B]}
    carries: [A]
  object_of_star:
    sql: insert into r select object_construct(*), id from people
    tables: {R: [A, B]}
    carries: [A]
  unpivot:
    sql: insert into r select * from people unpivot (v for k in (alpha, plain))
    tables: {R: [A, B, C]}
    carries: [C]
  pivot:
    sql: create table r as select * from people pivot (max(alpha) for plain in ('x', 'y')) as p (id, x, y)
    tables: {R: [ID, X, "Y"]}
    carries: [X, "Y"]
  pivot_on_the_tagged_column:
    sql: insert into r select * from people pivot (max(plain) for alpha in ('x', 'y'))
    tables: {R: [A, B, C]}
    carries: []
  insert_all:
    sql: |
      insert all when id > 1 then into r (b, a) values (alpha, plain) else into orders values (id, plain) select *
      from people
    tables: {R: [A, B]}
    carries: [B]
  insert_overwrite:
    sql: insert into r select alpha, plain from people; insert overwrite into r select plain, alpha from people
    tables: {R: [A, B]}
    carries: [B]
  column_by_position:
    sql: insert into r select $2 from people
    tables: {R: [A]}
    carries: [A]
  identifier:
    sql: insert into r select alpha from identifier('people')
    tables: {R: [A]}
    carries: [A]
  column_named_by_a_string:
    sql: insert into r select identifier('alpha') from people
    tables: {R: [A]}
    carries: [A]
  decode_and_iff:
    sql: insert into r select decode(alpha, 'x', plain, iff(alpha = 'y', 1, 2)), decode(id, 1, alpha)  from people
    tables: {R: [A, B]}
    carries: [B]
  listagg:
    sql: insert into r select listagg(plain, ',') within group (order by alpha), listagg(alpha) from people
    tables: {R: [A, B]}
    carries: [B]
  dynamic_table:
    sql: create dynamic table r target_lag = '1 minute' warehouse = w as select alpha a, plain b from people
    tables: {R: [A, B]}
    carries: [A]
  through_a_stage:
    sql: copy into @s from (select alpha from people); copy into r from @s
    tables: {R: [A]}
    carries: [A]
  qualified_temp_table:
    sql: create temporary table public.t as select alpha, plain from people; insert into r select * from db.public.t
    tables: {R: [A, B]}
    carries: [A]
  scripting_block:
    sql: begin insert into r select alpha from people; if (false) then truncate table r; end if; end
    tables: {R: [A]}
    carries: [A]
tsql:
  temp_table:
    sql: |
      select alpha as x, y = plain into #t from people; insert into r select * from #t; drop table #t
    tables: {r: [a, b]}
    carries: [a]
  update_by_alias:
    sql: update x set x.b = p.alpha from r x join people p on p.id = x.id
    tables: {r: [id, a, b]}
    carries: [b]
  cross_apply:
    sql: insert into r select top 3 v, plain from people cross apply (select upper(alpha) as v) c
    tables: {r: [a, b]}
    carries: [a]
  variable:
    sql: declare @v varchar(9); select @v = alpha from people; insert into r values (@v, 1)
    tables: {r: [a, b]}
    carries: [a]
  for_json:
    sql: insert into r select (select id, alpha from people for json path), 1
    tables: {r: [a, b]}
    carries: [a]
  conditional_truncate:
    sql: insert into r select alpha from people; if 1 = 0 begin select 1; truncate table r; end
    tables: {r: [a]}
    carries: [a]
  output_into:
    sql: delete from people output deleted.alpha into r
    tables: {r: [a]}
    carries: [a]
  setting_with_no_semicolon:
    sql: set nocount on insert into r select alpha from people
    tables: {r: [a]}
    carries: [a]
  no_semicolons:
    sql: truncate table r insert into r select alpha from people
    tables: {r: [a]}
    carries: [a]
bigquery:
  star_except:
    sql: create or replace table public.r as select * except (alpha) from `db.public.people`
    tables: {r: [id, plain]}
    carries: []
  struct_member:
    sql: insert into r select s.x, plain from (select struct(alpha as x) as s, plain from people)
    tables: {r: [a, b]}
    carries: [a]
  unnest:
    sql: insert into r select v, o from people, unnest([alpha]) v with offset o
    tables: {r: [a, b]}
    carries: [a]
  merge_insert_row:
    sql: merge r using people on false when not matched then insert row
    tables: {r: [a, b, c]}
    carries: [b]
spark:
  lateral_view:
    sql: insert into r select v, plain from people lateral view explode(split(alpha, ',')) e as v
    tables: {r: [a, b]}
    carries: [a]
  lambda:
    sql: insert into r select transform(array(alpha), x -> upper(x)), transform(array(plain), x -> x) from people
    tables: {r: [a, b]}
    carries: [a]
  partition_overwrite_keeps_others:
    sql: insert into r select alpha, 1 from people; insert overwrite table r partition (d = 2) select plain from people
    tables: {r: [a, d]}
    carries: [a]
  merge_star:
    sql: merge into r using people p on r.id = p.id when matched then update set * when not matched then insert *
    tables: {r: [alpha, id, plain]}
    carries: [alpha]
duckdb:
  union_by_name:
    sql: |
      create table r as select plain as a, plain as b from people union all by name select alpha as b, id as a from
      people
    tables: {r: [a, b]}
    carries: [b]
  insert_by_name:
    sql: insert into r by name select alpha as b from people
    tables: {r: [a, b]}
    carries: [b]
  from_first:
    sql: create table r as from people
    tables: {r: [id, alpha, plain]}
    carries: [alpha]
redshift:
  storage_options:
    sql: create table r diststyle key distkey (a) compound sortkey (b) as select alpha a, plain b from people
    tables: {r: [a, b]}
    carries: [a]
