"""Data contracts in the Open Data Contract Standard (ODCS), version 3."""
