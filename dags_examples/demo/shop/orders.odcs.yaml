apiVersion: v3.1.0
kind: DataContract
id: shop-orders
name: Orders
version: 1.0.0
status: active
servers:
  - {server: shop, type: custom, schema: main}
schema:
  - name: orders
    properties:
      - {name: id, logicalType: integer, primaryKey: true}
      - {name: quantity, logicalType: integer, required: true, logicalTypeOptions: {minimum: 1}}
      - {name: total, logicalType: number, required: true}
    quality:
      - {name: has orders, metric: rowCount, mustBeGreaterThan: 0}
