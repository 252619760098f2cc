// Stands in for `@opencode-ai/plugin` where that is not installed. Its `tool.schema` describes
// arguments as zod does, but cannot parse values.
import { enumSchema, jsonSchema, objectSchema } from "./schema.js"

const BOUNDS = { string: ["minLength", "maxLength"], array: ["minItems", "maxItems"] }
const FORMATS = ["base64", "cuid", "date", "datetime", "email", "ipv4", "ipv6", "time", "ulid", "url", "uuid"]
/** V1 hands a tool its arguments as the model wrote them, so these never changed a value. */
const WITHOUT_EFFECT = [
  ...FORMATS,
  ..."brand catchall check endsWith finite includes loose multipleOf passthrough pipe readonly".split(" "),
  ..."refine regex safe startsWith strict strip superRefine toLowerCase toUpperCase transform trim".split(" "),
]

class Schema {
  constructor(json, { optional = false, shape } = {}) {
    this.standIn = { json, optional }
    this.shape = shape
  }

  #with(more, optional = this.standIn.optional) {
    return new Schema({ ...this.standIn.json, ...more }, { optional, shape: this.shape })
  }

  #bound(side, limit) {
    return this.#with({ [(BOUNDS[this.standIn.json.type] ?? ["minimum", "maximum"])[side]]: limit })
  }

  describe = (description) => this.#with({ description })
  meta = ({ description }) => this.#with(description && { description })
  optional = () => this.#with({}, true)
  catch = () => this.optional()
  default = (value) => this.#with({ default: typeof value === "function" ? value() : value }, true)
  nullable = () => new Schema({ anyOf: [this.standIn.json, { type: "null" }] }, this.standIn)
  nullish = () => this.nullable().optional()
  or = (other) => schema.union([this, other])
  array = () => schema.array(this)
  min = (limit) => this.#bound(0, limit)
  max = (limit) => this.#bound(1, limit)
  gte = this.min
  lte = this.max
  gt = (limit) => this.#with({ exclusiveMinimum: limit })
  lt = (limit) => this.#with({ exclusiveMaximum: limit })
  length = (size) => this.min(size).max(size)
  nonempty = () => this.min(1)
  int = () => this.#with({ type: "integer" })
  positive = () => this.gt(0)
  negative = () => this.lt(0)
  nonnegative = () => this.min(0)
  nonpositive = () => this.max(0)
  extend = (more) => schema.object({ ...this.shape, ...more })
  partial = () => this.#with({ required: [] })
  parse = () => {
    throw new Error("parsing with tool.schema needs the real package: install @opencode-ai/plugin")
  }
  safeParse = this.parse
}
for (const name of WITHOUT_EFFECT) {
  Schema.prototype[name] = function unchanged() {
    return this
  }
}

const ofType = (type) => () => new Schema({ type })
const basic = { string: ofType("string"), number: ofType("number"), boolean: ofType("boolean") }
const object = (shape = {}) => new Schema(objectSchema(shape), { shape })
const union = (options) => new Schema({ anyOf: options.map((option) => jsonSchema(option)) })
const formats = Object.fromEntries(FORMATS.map((name) => [name, basic.string]))

const schema = {
  ...basic,
  ...formats,
  iso: formats,
  coerce: basic,
  int: ofType("integer"),
  null: ofType("null"),
  any: () => new Schema({}),
  unknown: () => new Schema({}),
  lazy: () => new Schema({}),
  literal: (value) => new Schema(enumSchema([value].flat())),
  enum: (values) => new Schema(enumSchema(Object.values(values))),
  array: (item) => new Schema({ type: "array", items: jsonSchema(item) }),
  tuple: (items) => schema.array(union(items)),
  record: (key, value = key) => new Schema({ type: "object", additionalProperties: jsonSchema(value) }),
  object,
  strictObject: object,
  looseObject: object,
  union,
  discriminatedUnion: (_key, options) => union(options),
  optional: (inner) => inner.optional(),
  nullable: (inner) => inner.nullable(),
  preprocess: (_change, inner) => inner,
}

export const tool = Object.assign((definition) => definition, { schema })
