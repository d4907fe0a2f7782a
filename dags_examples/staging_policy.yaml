# Made-up people for a staging database. A value gets the same fake in every table and on every night.
# What this file doesn't mention gets the built-in policy.
policies:
  staging:
    description: Staging looks like production, and has nobody real in it
    rules:
      - {when: {data_class: [first_name, last_name, person_name, username, email, phone]}, mask: fake}
      - {when: {data_class: [street_address, city, postal_code, birthplace, birth_date]}, mask: fake}
      - {when: {data_class: [credit_card, iban, ip_address, personal_text]}, mask: fake}
