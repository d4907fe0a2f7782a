# What this file doesn't mention gets the built-in policy.
audiences:
  analysts: {description: They count customers by place and match cards to receipts}
policies:
  analytics:
    rules:
      - {when: {data_class: city, audience: analysts}, mask: keep}
      - {when: {data_class: credit_card}, mask: {redact: {keep_last: 4}}}
      - {when: {classification: Credential}, mask: drop}
