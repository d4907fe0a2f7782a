"""Tables, views and queries in any database that SQLAlchemy can reach."""
