// Drives a server with both major versions of the official TypeScript SDK, and prints what each saw.
import { pathToFileURL } from "node:url";
import { Client as Client2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as Transport2 } from "@modelcontextprotocol/client/stdio";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Transport1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { ListRootsRequestSchema } from "@modelcontextprotocol/sdk/types.js";

const [command, home, root] = process.argv.slice(2);
const info = { name: "interop", version: "1" };
const capabilities = { roots: {} };
const server = { command, args: ["mcp", "--home", home], stderr: "ignore" };

for (const [label, client, transport, rootsRequest] of [
  ["1.x", new Client1(info, { capabilities }), new Transport1(server), ListRootsRequestSchema],
  ["2.x", new Client2(info, { capabilities }), new Transport2(server), "roots/list"],
  ["2.x stateless", new Client2(info, { capabilities, versionNegotiation: { mode: { pin: "2026-07-28" } } }), new Transport2(server), "roots/list"],
]) {
  client.setRequestHandler(rootsRequest, () => ({ roots: [{ uri: pathToFileURL(root).href }] }));
  await client.connect(transport);
  const { tools } = await client.listTools();
  const allowed = await client.callTool({ name: "iris_check", arguments: { path: "a.js" } });
  const refused = await client.callTool({ name: "iris_check", arguments: {} });
  const seen = [tools[0].name, allowed.structuredContent.findings[0].rule, refused.isError, refused.structuredContent.error.code];
  process.stdout.write(`${label}: ${seen.join(" ")}\n`);
  await client.close();
}
