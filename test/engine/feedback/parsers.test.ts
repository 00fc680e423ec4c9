import { join } from "node:path";
import { expect, test } from "vitest";
import { findSourceDifference } from "../../../src/engine/feedback/source-difference.ts";
import { fuzz } from "../../../src/fuzz.ts";
import { traceModule } from "../../../src/instrument/tracer.ts";
import { createProject } from "../../support/cli.ts";

/** A minified package that evaluates nested calls. `pick` with three arguments is wrong if `index` is 1. */
function createPackageSource(index) {
  return `var T={sum:function(a){return a.reduce((x,y)=>x+y,0)},pick:function(a){return a.length>2?a[${index}]:0}};
module.exports=function(s){var i=0;function e(){var m=/^\\d+/.exec(s.slice(i));if(m)return i+=m[0].length,+m[0];
for(var n="";s.charCodeAt(i)>=97;)n+=s[i++];if(!Object.hasOwn(T,n)&&!T[n]||s.charCodeAt(i++)!==40)throw 0;
var a=[];do a.push(e());while(s.charCodeAt(i++)===59);if(s.charCodeAt(i-1)!==41)throw 0;return T[n](a)}try{return String(e())}catch(x){return null}}`;
}

function createParserProject() {
  return createProject({
    "node_modules/old/index.js": createPackageSource(1),
    "node_modules/new/index.js": createPackageSource(2),
    "subject.mjs": 'export { default } from "old";',
    "reference.mjs": 'export { default } from "new";',
  });
}

function fuzzProject(directory, schema, runs) {
  const suite = {
    name: "calls",
    schema,
    reference: join(directory, "reference.mjs"),
    subjects: { old: join(directory, "subject.mjs") },
  };
  return fuzz(suite, { seed: 1, runs, fixtures: join(directory, "fixtures") });
}

test("learns a function name and a separator that no example has from a minified package", async () => {
  const { findings } = await fuzzProject(createParserProject(), { type: "string", examples: ["sum(1)"] }, 25_000);

  expect(findings.map((finding) => finding.case)).toEqual([expect.stringMatching(/^pick\(\d;\d;\d\)$/)]);
});

test("a run reports a copy that does not load", async () => {
  const directory = createProject({
    "subject.mjs": "export default (n) => {\n  if (n > 9) {\n    return 0;\n  }\n  return n;\n};",
    "reference.mjs": `if (globalThis.parsersTestLoaded) throw new Error("loaded twice");
      globalThis.parsersTestLoaded = true; export default (n) => n;`,
  });

  const { notes } = await fuzzProject(directory, { type: "integer", minimum: 0, maximum: 9 }, 3000);

  expect(notes).toEqual([expect.stringMatching(/reference was searched without coverage feedback.*loaded twice/)]);
});

test("the distance of a function is its number of calls from changed code", async () => {
  const loadBlocks = async (limit) => {
    const source = `const LIMIT = ${limit};
      function check(n) { return n + LIMIT; } const middle = (n) => check(n); function other() {}
      export default function entry(n) { return middle(n); }`;
    return (await traceModule(join(createProject({ "a.mjs": source }), "a.mjs"), (exports) => exports.default)).blocks;
  };
  const blocks = await loadBlocks(41);

  const { distances, constants } = findSourceDifference(blocks, await loadBlocks(42));

  const namedDistances = blocks.map(({ functionName }, index) => [functionName, distances[index]]).slice(1);
  expect(Object.fromEntries(namedDistances)).toEqual({ check: 0, middle: 2, entry: 3, other: 255 });
  expect(constants).toContain(41);
});
