"""The built-in data classes."""

from airflow_governance.classify import patterns
from airflow_governance.classify.data_class import DataClass, Nature

BUILT_IN_CLASSES = (
    DataClass("email", "An email address", "PII", (), Nature.IDENTIFIER, "email", shape=patterns.EMAIL),
    DataClass("ssn", "A US SSN", "PII", (), Nature.IDENTIFIER, "ssn", shape=patterns.SSN),
    DataClass("phone", "A phone number", "PII", (), Nature.IDENTIFIER, "phone", shape=patterns.BRACKETED_PHONE),
    DataClass("person_name", "A name", "PII", names="firstname lastname"),
    DataClass("birth_date", "A birth date", "PII", (), Nature.DATE, "birthdate dob"),
)
