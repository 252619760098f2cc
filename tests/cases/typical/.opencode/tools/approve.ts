import { tool } from "@opencode-ai/plugin"
import { z } from "zod"
import { approved } from "../lib/state"

const Kind = z.enum(["session", "always"])

export default tool({
  description: `Approve commands for: ${Kind.options.join(", ")}`,
  args: {
    words: z.array(z.string().trim().min(1)).max(5),
    scope: z.object({ kind: Kind, until: z.string().datetime() }).omit({ until: true }),
    note: tool.schema.string().nullish().describe("Why"),
  },
  async execute({ words }, context) {
    context.metadata({ title: "Approving" })
    for (const word of words) approved.add(word)
    return `approved ${words}`
  },
})
