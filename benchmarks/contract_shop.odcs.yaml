# The contract that `python -m benchmarks.contract_agreement` gives to us and to datacontract-cli.
apiVersion: v3.1.0
kind: DataContract
id: shop
name: Customers and orders
version: 2.1.0
status: active
servers:
  - {server: local, type: local, format: parquet, path: "{model}.parquet"}
slaProperties:
  - {id: orders_are_fresh, property: freshness, value: 24, unit: h, element: orders.placed_at}
  - {id: customers_are_fresh, property: freshness, value: 24, unit: h, element: customers.updated_at}
schema:
  - name: customers
    quality:
      - {name: has_customers, metric: rowCount, mustBeGreaterThan: 100}
    properties:
      - {name: id, logicalType: integer, primaryKey: true}
      - name: email
        logicalType: string
        required: true
        unique: true
        classification: PII
        logicalTypeOptions: {pattern: '^[^@ ]+@[^@ ]+$'}
      - name: phone
        logicalType: string
        classification: PII
        quality:
          - {name: few_lack_a_phone, metric: nullValues, unit: percent, mustBeLessThan: 5}
          - {name: phones_are_given, metric: missingValues, arguments: {missingValues: [null, "", N/A]}, mustBeLessThan: 50}
      - name: country
        logicalType: string
        required: true
        logicalTypeOptions: {minLength: 2, maxLength: 2}
        quality:
          - {name: known_countries, metric: invalidValues, arguments: {validValues: [DE, FR, "NO", US]}, mustBe: 0}
      - {name: tier, logicalType: string, required: true}
      - {name: updated_at, logicalType: timestamp, required: true}
  - name: orders
    quality:
      - {name: orders_in_range, metric: rowCount, mustBeBetween: [1000, 5000]}
      - {name: one_order_a_basket, metric: duplicateValues, arguments: {properties: [customer_id, basket]}, mustBe: 0}
      - name: shipped_after_placed
        type: sql
        query: SELECT COUNT(*) FROM {object} WHERE shipped_at < placed_at
        mustBe: 0
      - {name: usual_quantity, type: sql, query: "SELECT MEDIAN(quantity) FROM {object}", mustBeBetween: [1, 10]}
    properties:
      - {name: id, logicalType: integer, primaryKey: true}
      - {name: customer_id, logicalType: integer, required: true, relationships: [{to: customers.id}]}
      - {name: basket, logicalType: integer, required: true}
      - name: sku
        logicalType: string
        required: true
        quality:
          - {name: well_formed_skus, metric: invalidValues, arguments: {pattern: '^SKU-[0-9]{5}$'}, mustBe: 0}
      - {name: quantity, logicalType: integer, logicalTypeOptions: {minimum: 1, maximum: 100}}
      - name: amount
        logicalType: number
        logicalTypeOptions: {exclusiveMinimum: 0}
        quality:
          - {name: no_huge_amounts, type: sql, query: "SELECT COUNT(*) FROM {object} WHERE {property} > 9999", mustBe: 0}
      - name: voucher
        logicalType: string
        quality:
          - {name: vouchers_used_once, metric: duplicateValues, mustBe: 0}
      - {name: placed_at, logicalType: timestamp, required: true}
      - {name: shipped_at, logicalType: timestamp}
