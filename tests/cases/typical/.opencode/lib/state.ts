export const approved = new Set<string>()
