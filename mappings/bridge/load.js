// Imports a V1 module where `@opencode-ai/plugin` is missing: V1 installed that package, V2 does not.
import { readFileSync } from "node:fs"
import path from "node:path"

const HELPER = /^@opencode-ai\/plugin(\/tool)?$/
const HELPER_IMPORT = /(\b(?:from|import)\s*\(?\s*)(["'])@opencode-ai\/plugin(?:\/tool)?\2/g
const STAND_IN = path.join(import.meta.dir, "stand-in.js")

export async function importModule(source, folder) {
  const entry = Bun.resolveSync(source, folder)
  for (const file of filesLackingHelper(entry, new Set())) redirectHelper(file)
  return import(entry)
}

/** Redirects in memory, file by file. A virtual module would reach every project on the server. */
function redirectHelper(file) {
  const filter = new RegExp(`^${file.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`)
  const load = () => {
    const text = readFileSync(file, "utf8")
    const installed = resolve("@opencode-ai/plugin", file)
    const contents = installed ? text : text.replace(HELPER_IMPORT, (_, lead) => lead + JSON.stringify(STAND_IN))
    return { contents, loader: loaderOf(file) }
  }
  Bun.plugin({ name: "v1-bridge", setup: (build) => void build.onLoad({ filter }, load) })
}

function* filesLackingHelper(file, seen) {
  if (seen.has(file) || !/\.[cm]?[jt]sx?$/.test(file)) return
  seen.add(file)
  for (const { kind, path: specifier } of importsOf(file)) {
    const found = resolve(specifier, file)
    if (!found && kind !== "require-call" && HELPER.test(specifier)) yield file
    else if (found && (specifier.startsWith(".") || !found.includes("node_modules"))) {
      yield* filesLackingHelper(found, seen)
    }
  }
}

function importsOf(file) {
  try {
    const text = readFileSync(file, "utf8").replace(/^\uFEFF?#!.*/, "")
    return new Bun.Transpiler({ loader: loaderOf(file) }).scanImports(text)
  } catch {
    return [] // The import itself then fails, with a better message.
  }
}

function resolve(specifier, importer) {
  try {
    return Bun.resolveSync(specifier, path.dirname(importer))
  } catch {
    return undefined
  }
}

function loaderOf(file) {
  return path.extname(file).replace(/^\.[cm]?/, "")
}
