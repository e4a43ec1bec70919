// The built program, which HEARTH names, and Debian's Chromium.
/* global document, fetch */
import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { env } from "node:process";
import { promisify } from "node:util";
import { chromium } from "playwright-core";

const program = env.HEARTH ?? "build/hearth";

export function hearth(...args) {
  return promisify(execFile)(program, args, { maxBuffer: 1 << 28 });
}

/** Runs `hearth serve` or `hearth demo` on free ports, until its output matches `ready`. */
export async function startServer(args, ready) {
  const listeners = ["grpc", "http", "metrics"].map((name) => `--${name}-listen=127.0.0.1:0`);
  const child = spawn(program, [...args, ...listeners]);
  const exited = once(child, "exit");
  let output = "";
  await new Promise((resolve, reject) => {
    for (const stream of [child.stdout, child.stderr]) {
      stream.on("data", (text) => ready.test((output += text)) && resolve());
    }
    exited.then(() => reject(new Error(`the server did not start: ${output}`)), reject);
  });
  const [, grpc, url, tokenFile] = /gRPC +(\S+)\s+Dashboard +(\S+).*?Token +(\S+)/s.exec(output);
  const token = readFileSync(tokenFile, "utf8").trim();
  return {
    url,
    token,
    output,
    flags: ["--server", grpc, "--token-file", tokenFile],
    async call(method, request = {}) {
      const response = await fetch(`${url}api/v1/${method}`, {
        method: "POST",
        headers: { Authorization: `Bearer ${token}` },
        body: JSON.stringify(request),
      });
      if (!response.ok) throw new Error(`${method}: ${await response.text()}`);
      return response.json();
    },
    async stop() {
      child.kill();
      await exited;
    },
  };
}

export function startBrowser() {
  return chromium.launch({ executablePath: "/usr/bin/chromium" });
}

/** Runs in the page: whether it has its heading, and waits for no answer. */
export function isReady() {
  return !!document.querySelector("h1") && !document.querySelector("[aria-busy=true]");
}
