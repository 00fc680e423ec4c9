openapi: 3.1.0
info: { title: Notes, version: "1" }
paths:
  /notes:
    post:
      operationId: createNote
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [text]
              properties:
                text: { type: string }
      responses:
        "201": { $ref: "#/components/responses/Note" }
        "400": { description: The body is invalid. }
  /notes/{id}:
    get:
      operationId: getNote
      parameters:
        - { name: id, in: path, required: true, schema: { type: string, format: uuid } }
      responses:
        "200": { $ref: "#/components/responses/Note" }
        "404": { description: No note has this id. }
components:
  responses:
    Note:
      description: A note.
      content:
        application/json:
          schema:
            type: object
            required: [id, text, wordCount]
            properties:
              id: { type: string, format: uuid }
              text: { type: string }
              wordCount: { type: integer, minimum: 0 }
