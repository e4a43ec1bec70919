// Bundles the dashboard, the family's page and the report, and writes them as the C++ source named
// by the argument.
import { Buffer } from "node:buffer";
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { basename, extname } from "node:path";
import { argv } from "node:process";
import { gzipSync } from "node:zlib";
import { build } from "esbuild";

const source = "clients/dashboard/src";
const contentTypes = {
  ".css": "text/css; charset=utf-8",
  ".html": "text/html; charset=utf-8",
  ".js": "text/javascript; charset=utf-8",
  ".svg": "image/svg+xml",
  ".txt": "text/plain; charset=utf-8",
  ".woff2": "font/woff2",
};

function bundle(name, entry, fontLoader) {
  return build({
    entryPoints: { [name]: `${source}/${entry}` },
    loader: { ".woff2": fontLoader },
    outdir: "bundle",
    // A name changes with its content, so browsers may keep the file.
    entryNames: "[name]-[hash]",
    bundle: true,
    minify: true,
    target: "es2022",
    legalComments: "none",
    metafile: true,
    write: false,
  });
}

// The licence of every package that has code or fonts in the bundle.
function licences({ outputs }) {
  const inputs = Object.values(outputs).flatMap((output) => Object.keys(output.inputs));
  const packages = new Set(
    inputs.flatMap((path) => path.match(/^node_modules\/(@.+?\/)?[^/]+/g) ?? []),
  );
  return [...packages]
    .sort()
    .map((folder) => {
      const file = readdirSync(folder).find((name) => /^licen[cs]e/i.test(name));
      return `== ${folder.replace("node_modules/", "")} ==\n\n${readFileSync(`${folder}/${file}`)}`;
    })
    .join("\n\n");
}

function servedPage(template, { outputFiles }) {
  return readFileSync(`${source}/${template}`, "utf8").replace(
    /\w+(\.css|\.js)(?=")/g,
    (_, extension) => basename(outputFiles.find((file) => file.path.endsWith(extension)).path),
  );
}

function reportPage({ outputFiles, metafile }) {
  const text = (extension) => outputFiles.find((file) => file.path.endsWith(extension)).text;
  const parts = { STYLE: text(".css"), SCRIPT: text(".js"), LICENCES: licences(metafile) };
  return readFileSync(`${source}/report/report.html`, "utf8").replace(
    /\b(STYLE|SCRIPT|LICENCES)\b;?/g,
    (_, name) => parts[name],
  );
}

function cppBytes(contents) {
  const bytes = Buffer.from(contents);
  const escaped = bytes
    .toString("latin1")
    .replace(/[^ -~]|["\\?]/g, (byte) => `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`);
  return `{"${escaped}", ${bytes.length}}`;
}

function cppEntry([name, contents, hashed = false]) {
  const gzipped = /\.(css|js)$/.test(name) ? gzipSync(contents, { level: 9 }) : "";
  return `{"${name}", {"${contentTypes[extname(name)]}", ${cppBytes(contents)}, ${cppBytes(gzipped)}, ${hashed}}},`;
}

const [dashboard, family, report] = await Promise.all([
  bundle("dashboard", "main.tsx", "file"),
  bundle("family", "family/main.tsx", "file"),
  bundle("report", "report/main.tsx", "dataurl"),
]);
// The two pages share their fonts.
const served = new Map(
  [...dashboard.outputFiles, ...family.outputFiles].map((file) => [
    basename(file.path),
    file.contents,
  ]),
);
const files = [
  ...[...served].map(([name, contents]) => [`/${name}`, contents, true]),
  ["/index.html", servedPage("index.html", dashboard)],
  ["/family.html", servedPage("family/family.html", family)],
  ["/icon.svg", readFileSync(`${source}/icon.svg`)],
  ["/licences.txt", licences(dashboard.metafile)],
  // Without a slash it is at no URL: it is only a template.
  ["report.html", reportPage(report)],
];
writeFileSync(
  argv[2],
  `// Written by clients/dashboard/bundle.js.
#include "clients/dashboard/assets.h"
namespace hearth::clients {
std::span<const EmbeddedFile> EmbeddedFiles() {
static constexpr EmbeddedFile kFiles[] = {
${files.map(cppEntry).join("\n")}
};
return kFiles;
}
}
`,
);
