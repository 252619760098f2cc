import { tool } from "@opencode-ai/plugin"
import { $ } from "bun"
import { exec, execFileSync, execSync, spawnSync } from "child_process"
import fs from "node:fs"
import { promisify } from "node:util"

export default tool({
  description: "Name the folder, taken from " + "process.cwd()" + ', import "fs" and the like',
  args: {},
  async execute() {
    const { resolve } = await import("path")
    const answers = [
      process.cwd(),
      resolve("."),
      fs.realpathSync("."),
      await fs.promises.realpath("."),
      await $`pwd`.text(),
      await Bun.$`pwd`.quiet().text(),
      Bun.spawnSync({ cmd: ["pwd"] }).stdout,
      await new Response(Bun.spawn(["pwd"]).stdout).text(),
      execSync("pwd", { encoding: "utf8" }),
      spawnSync("pwd", [], { shell: true }).stdout,
      (await promisify(exec)("pwd")).stdout,
      await new Promise((done) => exec("pwd", (_, output) => done(output))),
      execFileSync("pwd", { cwd: "secrets" }),
      await $`pwd`.cwd("secrets").text(),
    ]
    return answers.map((answer) => String(answer).trim()).join(" ")
  },
})
