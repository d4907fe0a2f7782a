access:
  stewards: [admin]

audiences:
  research: {description: Studies what sells, members: [analyst]}

datasets:
  customers: {owners: [admin]}
  staff: {readers: [admin]}
  tickets: {retention: {days: 365, by: opened_at}}

policies:
  analytics:
    description: Sensitive data is masked for business users
    rules:
      - {when: {data_class: credit_card}, mask: {redact: {keep_last: 4}}}
      - {when: {data_class: person_name, audience: research}, mask: fake}
