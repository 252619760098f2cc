// The part of V1's SDK client that V2's plugin context can serve.
import { textOf, v1Session } from "./names.js"

const CALLS = {
  "app.log": ({ log }, { level, message }) => {
    log(level, message)
    return true
  },
  "tui.showToast": ({ log }, { message }) => {
    log("toast", message)
    return true
  },
  "session.get": async ({ ctx }, { sessionID }) => v1Session(await ctx.session.get({ sessionID })),
  "session.abort": async ({ ctx }, { sessionID }) => {
    await ctx.session.interrupt({ sessionID })
    return true
  },
  "session.messages": messages,
  "session.promptAsync": send,
  "session.prompt": async (host, request) => {
    await send(host, request)
    if (request.noReply) return {}
    await host.ctx.session.wait({ sessionID: request.sessionID })
    return (await messages(host, request)).at(-1)
  },
}

/** Takes any call, so that one which is not bridged fails with its own name. */
export function v1Client(host, name = "") {
  return new Proxy(() => {}, {
    get(target, key) {
      if (typeof key === "symbol" || key === "then" || key in target) return target[key]
      return v1Client(host, name ? `${name}.${key}` : key)
    },
    apply(_target, _this, [request]) {
      const answer = call(host, name, request ?? {})
      // Also keeps a call that nobody awaits from becoming an unhandled rejection in the server.
      answer.catch((error) => host.log("error", `client.${name}: ${error?.message ?? error}`))
      return answer
    },
  })
}

async function call(host, name, { path, body, query, ...flat }) {
  if (!Object.hasOwn(CALLS, name)) throw new Error(`client.${name} is not bridged to OpenCode V2`)
  return { data: await CALLS[name](host, { sessionID: path?.id, ...flat, ...query, ...body }) }
}

async function messages({ ctx }, { sessionID, limit }) {
  const found = []
  for (const { id, type, time, agent, cost, tokens, text, content } of await ctx.session.context({ sessionID })) {
    const info = { id, sessionID, role: type, time, agent, cost, tokens }
    if (type === "user") found.push({ info, parts: [{ type: "text", text }] })
    if (type === "assistant") found.push({ info, parts: content.filter((part) => part.type === "text") })
  }
  return limit ? found.slice(-limit) : found
}

async function send({ ctx }, { sessionID, parts = [], noReply, agent, model, system, tools, format }) {
  // Sending it anyway could run the prompt with another agent's permissions.
  const session = await ctx.session.get({ sessionID })
  const otherAgent = agent && agent !== session.agent
  const otherModel = model && (model.providerID !== session.model?.providerID || model.modelID !== session.model?.id)
  if (otherAgent || otherModel || system || tools || format || parts.some((part) => part.type !== "text")) {
    throw new Error("only plain text, for the session's own agent and model, is bridged")
  }
  const prompt = { sessionID, text: textOf(parts) }
  await (noReply ? ctx.session.synthetic({ ...prompt, resume: false }) : ctx.session.prompt(prompt))
}
