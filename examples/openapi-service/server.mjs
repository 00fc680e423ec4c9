// Implements openapi.yaml in memory. It has one bug: see README.md.
import { randomUUID } from "node:crypto";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const notesByPath = new Map();

const countWords = (text) => text.match(/\S+/g).length;

async function handleRequest(request) {
  if (request.method === "POST" && request.url === "/notes") {
    const body = await json(request).catch(() => undefined);
    if (typeof body?.text !== "string") return { status: 400 };
    const note = { id: randomUUID(), text: body.text, wordCount: countWords(body.text) };
    notesByPath.set(`/notes/${note.id}`, note);
    return { status: 201, body: note };
  }
  const note = request.method === "GET" ? notesByPath.get(request.url) : undefined;
  return note ? { status: 200, body: note } : { status: 404 };
}

const server = createServer(async (request, response) => {
  const { status, body } = await handleRequest(request).catch((error) => ({
    status: 500,
    body: { error: error.message },
  }));
  response.writeHead(status, { "content-type": "application/json" }).end(JSON.stringify(body));
});

server.listen(Number(process.env.PORT ?? 8378), "127.0.0.1", () => {
  console.log(`http://127.0.0.1:${server.address().port}`);
});
