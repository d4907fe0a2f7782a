apiVersion: v3.1.0
kind: DataContract
id: orders
name: Orders
version: 1.0.0
status: active
schema:
  - name: orders
    properties:
      - {name: id, logicalType: integer, primaryKey: true}
      - {name: email, logicalType: string, classification: PII}
      - {name: quantity, logicalType: integer, required: true, logicalTypeOptions: {minimum: 1}}
    quality:
      - name: has orders
        metric: rowCount
        mustBeGreaterThan: 0
        scheduler: cron
        schedule: 0 * * * *
      - name: few large orders
        type: sql
        query: SELECT COUNT(*) FROM {object} WHERE quantity > 1000
        mustBeLessThan: 10
        severity: warning
        scheduler: cron
        schedule: 0 6 * * 1
