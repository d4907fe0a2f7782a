"""What the pages, the REST API and `governance search` show. Each function takes the Viewer whom it is for."""
