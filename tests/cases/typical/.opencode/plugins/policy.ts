import { Hooks, Plugin } from "@opencode-ai/plugin"
import { readFileSync } from "fs"
import * as path from "node:path"
import { approved } from "../lib/state.js"

const ROOT = process.cwd()
const rules = JSON.parse(readFileSync(path.join(__dirname, "../rules.json"), "utf8"))

enum Tool { Read = "read", Bash = "bash" }

export const Policy: Plugin = async () => {
  const hooks: Hooks = {}
  hooks["tool.execute.before"] = async ({ tool }, { args }) => {
    if (tool === Tool.Read) {
      const file = path.relative(ROOT, args.filePath)
      if (rules.closed.includes(file.split("/")[0])) throw new Error(`GUARD: ${file}`)
    }
    if (tool === Tool.Bash && rules.approve.some((word: string) => args.command.includes(word) && !approved.has(word))) {
      throw new Error("GUARD: ask for approval")
    }
  }
  return hooks
}

export default Policy
