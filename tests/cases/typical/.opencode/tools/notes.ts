import { mkdir } from "node:fs/promises"
import * as z from "zod"

export const add = {
  description: "Keep a note",
  args: { text: z.string(), extra: z.object({}).passthrough().optional() },
  async execute({ text, extra }) {
    await mkdir("notes", { recursive: true })
    await Bun.write("notes/all.txt", text)
    return `${await Bun.file("notes/all.txt").text()} ${JSON.stringify(extra)}`
  },
}

export const template = {
  description: "Print a script",
  args: {},
  execute: async () => `import fs from "fs"
console.log(process.cwd(), Bun.$)`,
}
