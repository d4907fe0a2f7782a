"""A made-up shop, with a few flaws.

usage: python shop_data.py NEW_SQLITE_FILE
"""

import sys

import sqlalchemy as sa
from faker import Faker

_TABLES = """
    create table customers (id integer primary key, full_name text, email text, phone text, birth_date date,
        street text, zip_code text, segment text, signed_up date);
    create table products (id integer primary key, sku text, category text, price real);
    create table orders (id integer primary key, customer_id integer references customers,
        product_id integer references products, quantity integer, total real, status text, ordered_at date);
    create table payments (id integer primary key, order_id integer references orders, card_number text, iban text,
        amount real, paid_at date);
    create table tickets (id integer primary key, customer_id integer references customers, message text,
        ip_address text, opened_at date);
    create table staff (id integer primary key, first_name text, last_name text, ssn text, salary integer, team text);
"""


def write_shop(engine: sa.Engine) -> None:
    fake = Faker("en_US")
    fake.seed_instance(1)
    pick, number, day = fake.random_element, fake.random_int, lambda: fake.date_between("-2y").isoformat()

    def customer() -> tuple[object, ...]:
        email = pick(["n/a", ""]) if number(0, 40) == 0 else fake.safe_email()
        place = (fake.street_address(), fake.zipcode())
        contact = (fake.name(), email, fake.numerify("(415) 555-01##"), fake.date_of_birth(minimum_age=18).isoformat())
        return *contact, *place, pick(["retail", "retail", "trade", "online"]), day()

    def order() -> tuple[object, ...]:
        quantity, status = number(1, 6) * (number(0, 150) > 0), pick(["paid"] * 30 + ["shipped"] * 20 + ["PAID"])
        return number(1, 600), number(1, 40), quantity, round(quantity * number(500, 9000) / 100, 2), status, day()

    def ticket() -> tuple[object, ...]:
        return number(1, 600), f"Please call {fake.name()} back about a late parcel.", fake.ipv4_public(), day()

    makers = {
        "customers": (600, customer),
        "products": (
            40,
            lambda: (fake.bothify("??-####").upper(), pick(["tea", "mugs", "beans"]), number(5, 90) - 0.01),
        ),
        "orders": (2_400, order),
        "payments": (
            2_000,
            lambda: (number(1, 2_400), fake.credit_card_number("visa16"), fake.iban(), number(5, 400), day()),
        ),
        "tickets": (300, ticket),
        "staff": (
            45,
            lambda: (
                fake.first_name(),
                fake.last_name(),
                fake.ssn(),
                number(38, 120) * 1000,
                pick(["sales", "support"]),
            ),
        ),
    }
    with engine.begin() as database:
        for statement in _TABLES.strip().rstrip(";").split(";"):
            database.exec_driver_sql(statement)
        for name, (count, make) in makers.items():
            table = sa.table(name, *(sa.column(each["name"]) for each in sa.inspect(database).get_columns(name)))
            rows = [dict(zip(table.c.keys(), (index, *make()), strict=True)) for index in range(1, count + 1)]
            database.execute(table.insert(), rows)


if __name__ == "__main__":
    write_shop(sa.create_engine(sa.URL.create("sqlite", database=sys.argv[1])))
