// Imports a V1 module. V1 installed `@opencode-ai/plugin` for it, and with that `zod`; V2 installs nothing.
import { readFileSync } from "node:fs"
import path from "node:path"

const HELPER = ["@opencode-ai/plugin", "@opencode-ai/plugin/tool"]
const ZOD = ["zod", "zod/v4"]
const IMPORT = /(?:\*\s*as\s+([\w$]+)\s+from\s*|\b(?:from|import)\s*\(?\s*)["']([^"'\n]+)["']/g
const STAND_IN = JSON.stringify(path.join(import.meta.dir, "stand-in.js"))

export async function importModule({ source, guard }, folder) {
  const entry = Bun.resolveSync(source, folder)
  // The stand-in cannot validate, which a guard may rely on zod to do.
  const packages = guard ? HELPER : [...HELPER, ...ZOD]
  for (const file of new Set(filesLacking(packages, entry, new Set()))) redirect(packages, file)
  return import(entry)
}

/** Redirects in memory, file by file. A virtual module would reach every project on the server. */
function redirect(packages, file) {
  function redirected(statement, namespace, specifier) {
    if (!packages.includes(specifier) || resolve(specifier, file)) return statement
    if (namespace && ZOD.includes(specifier)) return `${namespace} from ${STAND_IN}`
    return statement.slice(0, -`"${specifier}"`.length) + STAND_IN
  }
  const filter = new RegExp(`^${file.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")}$`)
  const load = () => ({ contents: readFileSync(file, "utf8").replace(IMPORT, redirected), loader: loaderOf(file) })
  Bun.plugin({ name: "v1-bridge", setup: (build) => void build.onLoad({ filter }, load) })
}

function* filesLacking(packages, file, seen) {
  if (seen.has(file) || !/\.[cm]?[jt]sx?$/.test(file)) return
  seen.add(file)
  for (const { kind, path: specifier } of importsOf(file)) {
    const found = resolve(specifier, file)
    if (!found && kind !== "require-call" && packages.includes(specifier)) yield file
    else if (found && (specifier.startsWith(".") || !found.includes("node_modules"))) {
      yield* filesLacking(packages, found, seen)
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
