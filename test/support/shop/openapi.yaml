openapi: 3.0.3
info: { title: Shop, version: 1.0.0 }
paths:
  /products:
    get:
      operationId: listProducts
      parameters:
        - { name: q, in: query, description: A substring of the name, schema: { type: string, maxLength: 60 } }
        - { name: category, in: query, schema: { $ref: "#/components/schemas/Category" } }
        - { name: max_price, in: query, schema: { type: integer, minimum: 0 } }
        - { name: sort, in: query, schema: { type: string, enum: [created, price, -price], default: created } }
        - { name: page, in: query, schema: { type: integer, minimum: 1, default: 1 } }
        - { name: per_page, in: query, schema: { type: integer, minimum: 1, maximum: 100, default: 20 } }
      responses:
        "200":
          description: One page
          content:
            application/json:
              schema:
                type: object
                required: [data, total, pages]
                properties:
                  data: { type: array, items: { $ref: "#/components/schemas/Product" } }
                  total: { type: integer }
                  pages: { type: integer }
        default: &error
          description: An error
          content:
            application/json:
              schema: { type: object, required: [error], properties: { error: { type: string } } }
    post:
      operationId: createProduct
      requestBody:
        required: true
        content:
          application/json:
            schema:
              allOf:
                - $ref: "#/components/schemas/ProductFields"
                - required: [sku, name, price, category]
                  properties: { sku: { type: string, pattern: "^[A-Z]{2,4}-[0-9]{3,6}$" } }
      responses:
        "201": &product
          description: The product
          content: { application/json: { schema: { $ref: "#/components/schemas/Product" } } }
        default: *error
  /products/{sku}:
    parameters: [{ name: sku, in: path, required: true, schema: { type: string } }]
    get:
      operationId: getProduct
      responses: { "200": *product, default: *error }
    patch:
      operationId: updateProduct
      requestBody:
        required: true
        content: { application/json: { schema: { $ref: "#/components/schemas/ProductFields" } } }
      responses: { "200": *product, default: *error }
    delete:
      operationId: deleteProduct
      responses: { "204": { description: Deleted }, default: *error }
  /customers:
    post:
      operationId: createCustomer
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [email, country]
              properties:
                email: { type: string, format: email }
                country: { type: string, enum: [US, DE, FR, GB, JP] }
                tier: { type: string, enum: [standard, gold], default: standard }
      responses:
        "201":
          description: The customer
          content:
            application/json:
              schema:
                type: object
                properties:
                  id: { type: string, format: uuid }
                  email: { type: string }
                  country: { type: string }
                  tier: { type: string }
        default: *error
  /orders:
    post:
      operationId: createOrder
      parameters: [{ name: Idempotency-Key, in: header, schema: { type: string, maxLength: 64 } }]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [customer_id, items]
              properties:
                customer_id: { type: string, format: uuid }
                deliver_on: { type: string, format: date }
                items:
                  type: array
                  minItems: 1
                  maxItems: 10
                  items:
                    type: object
                    required: [sku, quantity]
                    properties: { sku: { type: string }, quantity: { type: integer, minimum: 1, maximum: 50 } }
      responses:
        "201": &order
          description: The order
          content:
            application/json:
              schema:
                type: object
                properties:
                  id: { type: string, format: uuid }
                  customer_id: { type: string, format: uuid }
                  status: { type: string, enum: [pending, paid, shipped, cancelled] }
                  items: { type: array, items: { type: object } }
                  deliver_on: { type: string, format: date }
                  tax: { type: integer }
                  shipping: { type: integer }
                  total: { type: integer }
                  created_at: { type: string, format: date-time }
        default: *error
  /orders/{order_id}:
    parameters: &orderId [{ name: order_id, in: path, required: true, schema: { type: string, format: uuid } }]
    get:
      operationId: getOrder
      responses: { "200": *order, default: *error }
  /orders/{order_id}/pay:
    parameters: *orderId
    post:
      operationId: payOrder
      responses: { "200": *order, default: *error }
  /orders/{order_id}/ship:
    parameters: *orderId
    post:
      operationId: shipOrder
      responses: { "200": *order, default: *error }
  /orders/{order_id}/cancel:
    parameters: *orderId
    post:
      operationId: cancelOrder
      responses: { "200": *order, default: *error }
components:
  schemas:
    Category: { type: string, enum: [books, food, toys, electronics] }
    ProductFields:
      type: object
      properties:
        name: { type: string, minLength: 1, maxLength: 60 }
        description: { type: string, nullable: true, maxLength: 500 }
        price: { type: integer, description: In cents, minimum: 0, maximum: 1000000 }
        category: { $ref: "#/components/schemas/Category" }
        stock: { type: integer, minimum: 0, maximum: 10000, default: 100 }
        tags: { type: array, maxItems: 8, items: { type: string, minLength: 1, maxLength: 20 } }
    Product:
      allOf:
        - $ref: "#/components/schemas/ProductFields"
        - required: [sku, name, price, category, stock]
          properties: { sku: { type: string }, created_at: { type: string, format: date-time } }
