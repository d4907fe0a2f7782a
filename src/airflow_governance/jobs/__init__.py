"""One function for each verb. Only these combine the engines and touch the catalog."""
