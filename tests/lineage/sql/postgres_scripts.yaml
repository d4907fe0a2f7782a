# PostgreSQL scripts that each leave a table or view named `result`, run after `setup`. Only people.alpha is tagged.
# `carries`: the columns of `result` that must inherit the tag.
# `assumed`: columns that inherit it too, though they hold none of its values. No others may.
# `if_repeated`: columns that would get its values if the script ran again. The catalog may tag those too.
setup: |
  create table people (id int primary key, alpha text, plain text, grp int);
  insert into people select i, 'zqs' || i, 'zqp' || i, i % 5 from generate_series(1, 40) i;
  create table orders (id int, person_id int, item text, qty int);
  insert into orders select i, 1 + i % 40, 'zqo' || i, 1 + i % 3 from generate_series(1, 80) i;
cases:
  star:
    sql: create table result as select * from people
    carries: [alpha]
  star_through_cte:
    sql: create table result as with x as (select id, upper(alpha) as a, plain as b from people) select x.* from x
    carries: [a]
  names_swapped:
    sql: create table result as select alpha as plain, plain as alpha from people
    carries: [plain]
  scalar_subquery:
    sql: create table result as select item, (select alpha from people p where p.id = o.person_id) as a from orders o
    carries: [a]
  union_by_position:
    sql: create table result as select item as a, item as b from orders union all select plain, alpha from people
    carries: [b]
  insert_with_column_list:
    sql: create table result (a text, b text); insert into result (b, a) select alpha, plain from people
    carries: [b]
  insert_by_position:
    sql: create table result (a text, b text); insert into result select alpha, plain from people
    carries: [a]
  update_from:
    sql: |
      create table result as select person_id, item as a, item as b from orders;
      update result set b = p.alpha from people p where p.id = result.person_id
    carries: [b]
  merge:
    sql: |
      create table result (k int, a text, b text);
      merge into result r using people p on r.k = p.id
      when matched then update set a = p.alpha
      when not matched then insert (k, a, b) values (p.id, p.alpha, p.plain)
    carries: [a]
  view_with_column_names:
    sql: create view result (a, b) as select plain, alpha from people
    carries: [b]
  aggregates:
    sql: create table result as select grp, count(alpha) as n, string_agg(alpha, ' ') as a from people group by grp
    carries: [a]
  unqualified_columns_in_join:
    sql: create table result as select item as a, alpha as b, qty from orders o join people p on p.id = o.person_id
    carries: [b]
  whole_row:
    sql: create table result as select id, row_to_json(p)::text as a from people p
    carries: [a]
  temp_table:
    sql: create temp table t as select alpha as x, plain as y from people; create table result as select x as a, y as b from t
    carries: [a]
  build_then_rename:
    sql: create table staging as select alpha as a, plain as b from people; alter table staging rename to result
    carries: [a]
  quoted_names:
    sql: create table result as select alpha as "Ref Code", PLAIN as "ref code" from PEOPLE
    carries: [Ref Code]
  filter_only:
    sql: create table result as select id, plain from people where alpha like 'zq%' order by alpha
    carries: []
  rebuilt_without_it:
    sql: create table result as select alpha as a from people; drop table result; create table result as select plain as a from people
    carries: []
  table_statement:
    sql: create table result as table people
    carries: [alpha]
  select_into:
    sql: select alpha as a, plain as b into result from people
    carries: [a]
  select_into_union:
    sql: select item as a, item as b into result from orders union select plain, alpha from people
    carries: [b]
  unaliased_outputs:
    sql: create table result as select upper(alpha), lower(plain), alpha || 'x', id::text from people
    carries: [upper, "?column?"]
  unaliased_in_subquery:
    sql: create table result as select max as a, min as b from (select max(alpha), min(plain) from people) s
    carries: [a]
  unaliased_in_temp_table:
    sql: |
      create temp table t as select upper(alpha), lower(plain) from people;
      create table result as select upper as a, lower as b from t
    carries: [a]
  create_with_column_names:
    sql: create table result (x, y) as select plain, alpha, id from people
    carries: [y]
  with_no_data:
    sql: create table result as select * from people with no data
    carries: []
  partial_table_alias:
    sql: create table result as select * from people p(a, b)
    carries: [b]
  cte_column_names:
    sql: create table result as with c(x, y) as (select plain, alpha from people) select * from c
    carries: [y]
  cte_shadows_table:
    sql: create table result as with people as (select alpha as plain, plain as alpha from people) select * from people
    carries: [plain]
  nested_cte_scopes:
    sql: |
      create table result as with c as (select alpha as v from people) select (with c as (select plain as v from
        people) select max(v) from c) as a, v as b from c
    carries: [b]
  recursive_rotation:
    sql: |
      create table result as with recursive r(n, a, b, c, d) as (select 1, alpha, plain, plain, plain from people
        union all select n + 1, c, a, b, d from r where n < 4) select * from r
    carries: [a, b, c]
  recursive_forward_reference:
    sql: |
      create table result as with recursive a as (select * from b), b as (select alpha as v, plain as w from people)
        select * from a
    carries: [v]
  recursive_with_cycle:
    sql: |
      create table result as with recursive r(a, b) as (select alpha, plain from people union all select a, b from
        r) cycle a set looped using path select a, b, path::text from r
    carries: [a, path]
  except_right_side:
    sql: create table result as select plain as a from people except select alpha from people
    carries: []
  intersect_right_side:
    sql: create table result as select 'zqs1'::text as a intersect select alpha from people
    carries: [a]
  parenthesized_unions:
    sql: |
      create table result as (select plain as a, plain as b from people order by alpha limit 3) union all ((select
        plain, alpha from people) except select alpha, plain from people)
    carries: [b]
  case_condition:
    sql: |
      create table result as select case when alpha > 'a' then plain end as a, case grp when 1 then plain else alpha
        end as b, case alpha when 'x' then 1 end as c from people
    carries: [b]
  windows:
    sql: |
      create table result as select row_number() over (partition by alpha order by alpha) as a, lag(alpha) over w as
        b, first_value(plain) over w as c, lead(plain, 1, alpha) over w as d from people window w as (order by
        alpha)
    carries: [b, d]
  aggregate_filter_and_order:
    sql: |
      create table result as select max(plain) filter (where alpha > 'a') as a, string_agg(plain, ',' order by
        alpha) as b, array_agg(distinct alpha) as c, count(distinct alpha) as d, array_agg(plain order by alpha) as
        e from people
    carries: [c]
  ordered_set_aggregates:
    sql: |
      create table result as select mode() within group (order by alpha) as a, percentile_disc(0.5) within group
        (order by alpha) as b, rank('x') within group (order by alpha) as c from people
    carries: [a, b]
  exists_and_in:
    sql: |
      create table result as select exists (select alpha from people) as a, item from orders where item not in
        (select alpha from people)
    carries: []
  distinct_on:
    sql: create table result as select distinct on (alpha) plain from people order by alpha
    carries: []
  grouping_sets:
    sql: create table result as select alpha, grouping(alpha) as g, count(*) from people group by rollup (alpha)
    carries: [alpha]
  nullif_and_coalesce:
    sql: create table result as select nullif(plain, alpha) as a, coalesce(null, alpha, plain) as b from people
    carries: [b]
  string_syntax:
    sql: |
      create table result as select substring(alpha from 1 for 4) as a, trim(both 'x' from alpha) as b,
        overlay(plain placing alpha from 1) as c, format('%s %s', id, alpha) as d, alpha collate "C" as e,
        concat_ws('-', id, plain) as f from people
    carries: [a, b, c, d, e]
  digests:
    sql: |
      create table result as select md5(alpha) as a, encode(sha256(convert_to(alpha, 'utf8')), 'hex') as b,
        md5(plain) as c from people
    carries: [a, b]
  json_building:
    sql: |
      create table result as select jsonb_build_object('k', alpha) ->> 'k' as a, json_agg(alpha)::text as b,
        jsonb_build_object('alpha', plain) as c from people group by alpha, plain
    carries: [a, b]
  json_arrow_as_argument:
    sql: |
      create table result as select jsonb_pretty(j -> 'k') as a, id from (select id, jsonb_build_object('k', alpha)
        j from people) s
    carries: [a]
  json_each:
    sql: create table result as select id, e.* from people p, jsonb_each_text(jsonb_build_object(alpha, alpha)) e
    carries: [key, value]
  json_to_record:
    sql: |
      create table result as select plain, r.x from people, jsonb_to_record(jsonb_build_object('x', alpha)) as r(x
        text)
    carries: [x]
  json_elements_by_alias:
    sql: |
      create table result as select e #>> '{}' as a, plain as b from people,
        jsonb_array_elements(jsonb_build_array(alpha)) e
    carries: [a]
  json_populate_record:
    sql: |
      create table result as select item from people p, jsonb_populate_record(null::orders,
        jsonb_build_object('item', p.alpha))
    carries: [item]
  row_cast:
    sql: create table result as select p::text as a, (select o from orders o limit 1)::text as b from people p
    carries: [a]
  row_of_subquery:
    sql: |
      create table result as select to_jsonb(s) as a, to_jsonb(t.*) as b from (select id, plain from people) s,
        (select alpha from people) t
    carries: [b]
  row_member:
    sql: create table result as select (p).alpha as a, (p).plain as b from people p
    carries: [a]
  row_expanded:
    sql: create table result as select (p).* from people p
    carries: [alpha]
  row_named_by_table:
    sql: create table result as select json_agg(people) as a, count(people.*) as b from people
    carries: [a]
  row_function_as_attribute:
    sql: create table result as select p.row_to_json::text as a, id from people p
    carries: [a]
  column_wins_over_row:
    sql: create table result as select plain as a from people plain
    carries: []
  unnest_two_arrays:
    sql: |
      create table result as select x, y, n from people, unnest(array[plain], array[alpha]) with ordinality u(x, y,
        n)
    carries: [y]
  unnest_in_select_list:
    sql: create table result as select unnest(array[alpha, plain]) as a, unnest(array[plain]) as b from people
    carries: [a]
  unnest_by_alias:
    sql: |
      create table result as select * from (select array_agg(alpha) as l from people) s cross join lateral unnest(l)
        u;
      alter table result drop column l
    carries: [u]
  split_with_ordinality:
    sql: create table result as select w, n from people, regexp_split_to_table(alpha, ',') with ordinality t(w, n)
    carries: [w]
  array_subquery:
    sql: |
      create table result as select array(select alpha from people order by id) as a, array(select plain from people
        order by alpha) as b
    carries: [a]
  lateral_subquery:
    sql: |
      create table result as select item, l.* from orders o left join lateral (select alpha as a, plain as b from
        people where id = o.person_id) l on true
    carries: [a]
  lateral_values:
    sql: |
      create table result as select id, k, v from people cross join lateral (values ('a', alpha), ('p', plain)) x(k,
        v)
    carries: [v]
  values_with_subquery:
    sql: create table result as values (1, 'x'), (2, (select max(alpha) from people))
    carries: [column2]
  correlated_outer_column:
    sql: |
      create table result as select (select alpha from orders limit 1) as a, (select item from orders limit 1) as b
        from people
    carries: [a]
  sibling_is_not_visible:
    sql: create table result as select (select v from (select 'x' as alpha) s, (select alpha as v) t) as a from people
    carries: [a]
  series_before_table:
    sql: |
      create table result (n int, a int, b text, c text, d int);
      insert into result select * from generate_series(1, 2) g, people
    carries: [b]
  using_reorders_columns:
    sql: |
      create table result (a int, b int, c text, d text, e int, f text, g int);
      insert into result select * from (select grp as k, id, alpha from people) p join (select item, id as o, qty as
        k from orders) o using (k) join (select 'x' as z, 1 as w) q on true
    carries: [c]
  using_after_comma:
    sql: |
      create table result (a text, b int, c text, d text);
      insert into result select * from (select 'x' as z) z, (select alpha, id from people) p join (select id, item
        from orders) o using (id)
    carries: [c]
  natural_full_join:
    sql: |
      create table result as select * from (select item as v, qty from orders) o natural full join (select alpha as
        v, plain from people) p
    carries: [v]
  joins_in_parentheses:
    sql: create table result as select j.alpha, j.item from (people join orders using (id)) j
    carries: [alpha]
  nested_join_without_parentheses:
    sql: |
      create table result as select p.alpha as a, o.item, q.plain from orders o join people p join people q on p.id
        = q.id on o.person_id = p.id
    carries: [a]
  same_name_in_two_schemas:
    sql: |
      create schema s;
      create table s.people as select id, plain as alpha from people;
      create table result as select s.people.alpha as a, public.people.alpha as b from s.people, public.people
    carries: [b]
  search_path:
    sql: |
      create schema s;
      create table s.people as select plain as alpha, alpha as plain from people;
      set search_path to s, public;
      create table public.result as select alpha as a, plain as b from people
    carries: [b]
  local_search_path:
    sql: |
      create schema s;
      create table s.people as select plain as alpha from people; begin;
      set local search_path = s; commit;
      create table result as select alpha as a from people
    carries: [a]
  set_schema:
    sql: |
      create schema s;
      create table s.result as select alpha as a, plain as b from people;
      alter table s.result set schema public
    carries: [a]
  insert_fewer_columns:
    sql: create table result (a text, b text, c text); insert into result select alpha, plain from people
    carries: [a]
  insert_values_subquery:
    sql: |
      create table result (a text, b text);
      insert into result values ('x', 'y'), ('z', (select max(alpha) from people)), (default, default)
    carries: [b]
  insert_overriding:
    sql: |
      create table result (k int generated always as identity, a text, b text);
      insert into result overriding system value select id, alpha, plain from people
    carries: [a]
  upsert:
    sql: |
      create table result (k int primary key, a text, b text, c text);
      insert into result values (1);
      insert into result as r (k, a, c) select id, alpha, plain from people on conflict (k) do update set b =
        excluded.a, c = r.c || excluded.c
    carries: [a, b]
  update_tuple:
    sql: |
      create table result as select id, plain as a, plain as b from people;
      update result r set (a, b) = (select plain, alpha from people p where p.id = r.id)
    carries: [b]
  update_row:
    sql: |
      create table result as select id, plain as a, plain as b from people;
      update result r set (a, b) = row(p.alpha, p.plain) from people p
    carries: [a]
  update_array_element:
    sql: |
      create table result as select id, array[plain] as a, plain as b from people;
      update result set a[1] = alpha from people where people.id = result.id
    carries: [a]
  update_between_own_columns:
    sql: create table result as table people; update result set plain = alpha
    carries: [alpha, plain]
  update_with_cte:
    sql: |
      create table result as table orders;
      with c as (select id, alpha from people) update result set item = c.alpha, qty = length(item) * 0 from c where
        c.id = person_id
    carries: [item]
    if_repeated: [qty]
  merge_positional:
    sql: |
      create table result (k int, a text, b text);
      merge into result using (select id, plain, lower(alpha) m from people) s on k = id when matched and m > 'a'
        then delete when not matched then insert values (id, plain, m)
    carries: [b]
  delete_returning:
    sql: |
      create table result (like people);
      with moved as (delete from people returning *) insert into result select * from moved
    carries: [alpha]
  insert_returning:
    sql: |
      create table t (x text, y text);
      create table result (a text, b text);
      with i as (insert into t select alpha, plain from people returning y, x) insert into result select * from i
    carries: [b]
  update_returning_from:
    sql: |
      create table result (a text, b text);
      with u as (update orders o set qty = 1 from people p where p.id = o.person_id returning p.alpha, o.item)
        insert into result table u
    carries: [a]
  unused_writing_cte:
    sql: create table result (a text, b text); with i as (insert into result select alpha, plain from people) select 1
    carries: [a]
  cte_named_like_target:
    sql: |
      create table result (a text, b text);
      with result as (select alpha, plain from people) insert into result select * from result
    carries: [a]
  truncate_and_reload:
    sql: |
      create table result as select alpha as a from people;
      truncate result;
      insert into result select plain from people
    carries: []
  delete_all_and_reload:
    sql: |
      create table result as select alpha as a from people; delete from result;
      insert into result select plain from people
    carries: []
  delete_some:
    sql: create table result as select id, alpha as a from people; delete from result where id = 1
    carries: [a]
  truncate_rolled_back:
    sql: create table result as select alpha as a, plain as b from people; commit; begin; truncate result; rollback
    carries: [a]
  savepoint_rolled_back:
    sql: |
      begin;
      create temp table t as select alpha as a, plain as b from people; savepoint s; delete from t; rollback to s;
      create table result as table t; commit
    carries: [a]
  create_if_not_exists:
    sql: |
      create table result as select alpha as a, plain as b from people;
      create table if not exists result as select plain as a, plain as b from people
    carries: [a]
  temp_shadows_real:
    sql: |
      create temp table people as select alpha as plain, plain as alpha from people;
      create table result as select * from people
    carries: [plain]
  temp_dropped_shows_real:
    sql: |
      create temp table people as select plain as alpha from people;
      drop table people;
      create table result as select alpha from people
    carries: [alpha]
  temp_dropped_on_commit:
    sql: |
      begin;
      create temp table t on commit drop as select alpha as a, plain as b from people;
      create table result as table t; commit
    carries: [a]
  temp_filled_later:
    sql: |
      create temp table t (x text, y text);
      insert into t (y) select alpha from people;
      update t set x = 'x';
      create table result as select x as a, y as b from t
    carries: [b]
  temp_view_sees_later_rows:
    sql: |
      create temp table t (x text, y text);
      create view v as select * from t;
      insert into t select alpha, plain from people;
      create table result as select x as a, y as b from v
    carries: [a]
  temp_outlives_its_source:
    sql: create temp table t as table people; drop table people; create table result as table t
    carries: [alpha]
  reload_through_temp:
    sql: |
      create table result as table people;
      create temp table t as select distinct * from result;
      truncate result;
      insert into result table t
    carries: [alpha]
  temp_renamed:
    sql: |
      create temp table t as select alpha as x, plain as y from people;
      alter table t rename x to z;
      alter table t rename to u;
      create table result as table u
    carries: [z]
  source_dropped:
    sql: create table result as select * from people; drop table people
    carries: [alpha]
  source_renamed:
    sql: |
      create table result (a int, b text, c text, d int);
      insert into result select * from people;
      alter table people rename to folk
    carries: [b]
  source_column_dropped:
    sql: create table result as select * from people; alter table people drop column alpha
    carries: [alpha]
  source_column_renamed:
    sql: create table result as select * from people; alter table people rename column alpha to beta
    carries: [alpha]
  source_rebuilt:
    sql: create table result as select * from people; drop table people; create table people (other text)
    carries: [alpha]
  staging_dropped:
    sql: |
      create table s (x text, y text);
      insert into s select plain, alpha from people;
      create table result (a text, b text);
      insert into result select * from s;
      drop table s
    carries: [b]
  staging_reused:
    sql: |
      create table s as select alpha as x from people;
      drop table s;
      create table s as select plain as x, alpha as y from people;
      create table result as select x as a, y as b from s
    carries: [b]
  swap_by_renames:
    sql: |
      create table result as select alpha as a, plain as b from people;
      create table fresh as select plain as a, alpha as b from people;
      alter table result rename to stale;
      alter table fresh rename to result;
      drop table stale
    carries: [b]
  source_itself_renamed:
    sql: alter table people rename to result
    carries: [alpha]
  column_renamed:
    sql: create table result as select alpha as a, plain as b from people; alter table result rename a to z
    carries: [z]
  column_added_and_filled:
    sql: |
      create table result as select id, plain from people;
      alter table result add column c text;
      update result r set c = (select alpha from people p where p.id = r.id)
    carries: [c]
  column_converted:
    sql: |
      create table result as select alpha as a, plain as b, plain as c from people;
      alter table result alter b type text using a || b
    carries: [a, b]
  generated_column:
    sql: |
      create table result (a text, b text, g text generated always as (upper(a)) stored, h text generated always as
        (upper(b)) stored);
      truncate result;
      insert into result select alpha, plain from people
    carries: [a, g]
  partition:
    sql: |
      create table p (k int, a text, b text) partition by list (k);
      create table result partition of p default;
      insert into p select id, alpha, plain from people
    carries: [a]
  attached_partition:
    sql: |
      create table result (k int, a text, b text) partition by list (k);
      create table c as select plain as b, alpha as a, id as k from people;
      alter table result attach partition c default
    carries: [a]
  inheritance:
    sql: |
      create table result (a text, b text);
      create table c (z text) inherits (result);
      insert into c select alpha, plain, alpha from people
    carries: [a]
  view_on_later_rows:
    sql: |
      create table t (a text, b text);
      create view result as select * from t;
      insert into t select alpha, plain from people
    carries: [a]
  view_replaced:
    sql: |
      create view result as select alpha as a from people;
      create or replace view result as select plain as a from people
    carries: []
  view_follows_rename:
    sql: |
      create table t as select alpha as a, plain as b from people;
      create view result as table t;
      alter table t rename to u
    carries: [a]
  view_renamed:
    sql: create view v as select alpha as a, plain as b from people; alter view v rename to result
    carries: [a]
  view_with_options:
    sql: |
      create view result with (security_barrier) as select alpha as a, plain as b from people with local check
        option
    carries: [a]
  insert_through_view:
    sql: |
      create table result (a text, b text);
      create view v as select b as x, a as y from result;
      insert into v select plain, alpha from people
    carries: [a]
    assumed: [b]
  materialized_view:
    sql: |
      create materialized view m as select alpha as a, plain as b from people with no data; refresh materialized
        view m;
      alter materialized view m rename to result
    carries: [a]
  recursive_view:
    sql: |
      create recursive view result (n, a) as select 1, alpha from people union all select n + 1, a from result where
        n < 2
    carries: [a]
  housekeeping:
    sql: |
      create unlogged table result as select id, alpha as a, plain as b from people;
      create unique index i on result (id);
      alter table result add primary key (id), alter b set not null;
      alter table result owner to current_user;
      alter table result enable row level security; comment on table result is 'from people'; grant select on
        result, people to public; analyze result; lock table result, people;
      set work_mem = '8MB'
    carries: [a]
  explain_analyze:
    sql: |
      create table result (a text, b text); explain analyze insert into result select alpha, plain from people;
        explain insert into result select plain, alpha from people
    carries: [a]
  prepared:
    sql: |
      create table result (a text, b text); prepare p (int) as insert into result select plain, alpha from people
        where id > $1; execute p(0)
    carries: [b]
  do_block:
    sql: create table result (a text, b text); do $$ begin insert into result select alpha, plain from people; end $$
    carries: [a]
    assumed: [b]
  dynamic_sql:
    sql: do $$ begin execute format('create table %I as select alpha as a from %I', 'result', 'people'); end $$
    carries: [a]
  temp_made_in_do_block:
    sql: do $$ begin create temp table t as select alpha as a from people; end $$; create table result as table t
    carries: [a]
  function_reads_table:
    sql: |
      create function f(int) returns text language sql as $$ select alpha from people where id = $1 $$;
      create table result as select f(person_id) as a, item from orders
    carries: [a]
  table_function:
    sql: |
      create function f() returns table (x text) language sql as 'select alpha from people';
      create table result as select * from f()
    carries: [x]
  procedure:
    sql: |
      create table result (a text);
      create procedure p() language sql begin atomic delete from result;
      insert into result select alpha from people; end;
      call p()
    carries: [a]
  trigger:
    sql: |
      create table result (a text);
      create table t (x text);
      create function f() returns trigger language plpgsql as $$ begin insert into result values (new.x); return
        new; end $$;
      create trigger g after insert on t for each row execute function f();
      insert into t select alpha from people
    carries: [a]
  query_in_a_string:
    sql: create table result as select table_to_xml('people', true, true, '')::text as a, 1 as b
    carries: [a]
  setting:
    sql: |
      select set_config('my.v', max(alpha), false) from people;
      create table result as select current_setting('my.v') as a, 1 as b
    carries: [a]
  comments_and_semicolons:
    sql: |
      create table result as select /* plain; */ alpha as a, ';alpha' as b, $x$;
      drop table result$x$ as c from people
    carries: [a]
  long_name:
    sql: |
      create table result as select nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnx as a, b from
        (select alpha as nnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnnny, plain as b from people) s
    carries: [a]
  tablesample_and_only:
    sql: create table result as select alpha a, plain b from only people tablesample bernoulli (100) for update
    carries: [a]
  missing_schema_on_the_path:
    sql: set search_path to nowhere, public; create table result as select alpha as a, plain as b from people
    carries: [a]
  json_row_without_the_key:
    sql: |
      create table result as select to_jsonb(p) - 'alpha' as a, to_jsonb(p) - 'plain' as b,
        row_to_json(p) ->> 'plain' as c, row_to_json(p)::jsonb -> 'alpha' as d from people p
    carries: [b, d]
  table_from_prepared_query:
    sql: prepare p as select alpha as a from people; create table result as execute p
    carries: [a]
  renamed_view_keeps_its_sources:
    sql: |
      create view v as select alpha as a, plain as b from people; alter view v rename to result;
      create view v as select plain as a, plain as b from people
    carries: [a]
  rename_of_a_missing_table:
    sql: |
      create table result as select alpha as a, plain as b from people;
      alter table if exists missing rename to result
    carries: [a]
  index_on_a_table_named_event:
    sql: |
      create table event as select alpha as a, plain as b from people; create index i on event using btree (a);
      alter table event rename to result
    carries: [a]
  constraints_that_are_not_parsed:
    sql: |
      create table result as select alpha as a, plain as b from people; create unique index i on result (a);
      alter table result add constraint k unique using index i; alter table result rename constraint k to l;
      alter table result replica identity full
    carries: [a]
  temp_table_that_is_not_parsed:
    sql: |
      create table result as select alpha as a from people;
      create temp table result (a text compression pglz, exclude using btree (a with =)) without oids;
      truncate result; drop table result
    carries: [a]
  natural_join_with_a_dropped_table:
    sql: create table result as select * from orders natural left join people; drop table orders
    carries: [alpha]
  repeated_update_moves_a_value_on:
    sql: |
      create table result as select alpha as a, plain as b, plain as c, plain as d from people;
      update result set b = a, c = b; update result set b = a, c = b
    carries: [a, b, c]
