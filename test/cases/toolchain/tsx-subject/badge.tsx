// biome-ignore lint/correctness/noUnusedVariables: the JSX factory
const React = {
  createElement: (tag: string, _properties: unknown, ...children: unknown[]) => `<${tag}>${children.join("")}</${tag}>`,
};

export default (count: number) => <b>{count >= 99 ? "99+" : count}</b>;
