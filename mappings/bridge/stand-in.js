// Stands in for `@opencode-ai/plugin`, which V1 installed and V2 does not.
import { z } from "./zod.js"

export const tool = Object.assign((definition) => definition, { schema: z })
