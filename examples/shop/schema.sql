create table if not exists shop_customers (
  email text primary key,
  password_hash bytea not null
);

create table if not exists shop_products (
  id integer primary key,
  name text not null,
  price numeric(10, 2) not null
);

create table if not exists shop_orders (
  id bigint generated always as identity primary key,
  customer text not null references shop_customers,
  product integer not null references shop_products,
  price numeric(10, 2) not null
);

insert into shop_products values (1, 'Teapot', 24) on conflict do nothing;

-- Any write to a product, from any program, refreshes its page.
select justpg.attach_invalidate('shop_products', keys => array['product:{id}']);
