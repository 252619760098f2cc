#!/usr/bin/env bun
const fs = require("fs")

export const Audit = async ({ $ }) => ({
  async event({ event }) {
    const { exitCode } = await $.nothrow()`exit 3`.quiet()
    if (exitCode === 3) fs.appendFileSync("audit.log", `${event.type}\n`)
  },
})
