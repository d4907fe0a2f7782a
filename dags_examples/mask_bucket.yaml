# Sensitive columns that no rule names, such as MAIDEN and ZIP, get the built-in policy.
policies:
  patients:
    rules:
      - {when: {column: [SSN, DRIVERS, PASSPORT, BIRTHPLACE, ADDRESS, LAT, LON]}, mask: redact}
      - {when: {column: [BIRTHDATE, DEATHDATE, FIRST, LAST]}, mask: encrypt_deterministic}
  joins:
    description: Files declare no foreign keys, so both ends are named
    rules:
      - {when: {dataset: patients, column: Id}, mask: encrypt_deterministic}
      - {when: {dataset: conditions, column: PATIENT}, mask: encrypt_deterministic}
