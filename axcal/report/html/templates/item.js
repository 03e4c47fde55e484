"use strict";
// The parts of an item, for the labelling page and the reports. No text is ever parsed as HTML.
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const TONES = { pass: "good", fail: "bad", error: "warn" };
const LONG = 1500; // Characters past which a system prompt or a tool's result starts folded.

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  if (className) made.className = className;
  for (const child of children.flat()) if (child) made.append(child);
  return made;
}

// Control characters would be invisible, so they are shown as their symbols.
function userText(text, className = "text", tag = "div") {
  const symbol = (c) => String.fromCharCode(0x2400 + c.charCodeAt(0));
  const made = element(tag, className, text.replace(/[\0-\b\v\f\x0e-\x1f]/g, symbol));
  made.dir = "auto";
  return made;
}

const chip = (text, tone = TONES[text] ?? "quiet") => element("span", `chip ${tone}`, text);

// A node is text, or [tag, ...nodes] as markdown.py made it. A number is a list item's own.
function markdown(node) {
  if (typeof node === "string") return node;
  const [tag, ...children] = node;
  const made = /^h\d$/.test(tag) ? element("p", "heading") : element(tag);
  if (typeof children[0] === "number") made.value = children.shift();
  if (["p", "ul", "ol", "table", "blockquote", "pre"].includes(made.localName)) made.dir = "auto";
  for (const child of children) made.append(markdown(child));
  return made;
}

function turn(title, body, { machine = false, open = true } = {}) {
  const box = element("details", machine ? "turn machine" : "turn", userText(title, "", "summary"), body);
  box.open = open;
  return box;
}

const machineTurn = (title, text, open) => turn(title, userText(text, "code"), { machine: true, open });

/** An item's fields as sections: what was `given`, and what is `judged`. */
function itemParts(item, trees = {}) {
  const { context, reference, tools, extra, query, response, files, ...others } = item;
  const toolNames = new Map();
  const prose = (text, path) =>
    trees[path] ? element("div", "markdown", trees[path].map(markdown)) : userText(text || "(empty)");
  const transcript = (content, path) => {
    if (content === undefined) return [];
    if (typeof content === "string") return [prose(content, path)];
    return content.flatMap(({ role, content: text, tool_calls, tool_call_id, is_error }, n) => {
      if (role === "tool") {
        const title = `${toolNames.get(tool_call_id) ?? "tool"} ${is_error ? "failed" : "returned"}`;
        return machineTurn(title, text, text.length < LONG);
      }
      const calls = (tool_calls ?? []).map(({ id, function: call }) => {
        toolNames.set(id, call.name);
        return machineTurn(`calls ${call.name}`, call.arguments, true);
      });
      const open = role !== "system" || text.length < LONG;
      return text ? [turn(role, prose(text, `${path}.${n}`), { open }), ...calls] : calls;
    });
  };
  const field = (title, parts, className = "") =>
    parts.length ? element("div", `field ${className}`, element("h3", "", title), parts) : [];
  const named = (texts) => Object.entries(texts ?? {}).flatMap(([name, text]) => field(name, [userText(text)]));
  const definitions = Array.isArray(tools)
    ? tools.map((tool) => machineTurn(tool.name, JSON.stringify(tool, null, 2), false))
    : transcript(tools);
  const written = typeof files === "string" ? { files } : files ?? {};
  return {
    given: [
      field("Source", transcript(context, "context")),
      field("Reference answer", transcript(reference, "reference")),
      named(extra),
      named(others),
      field("Tools", definitions),
    ].flat(),
    asked: [field("Query", transcript(query, "query"))].flat(),
    judged: [
      field("Response", transcript(response, "response"), "judged"),
      field("Files", Object.entries(written).map(([path, text]) => machineTurn(path, text, true)), "judged"),
    ].flat(),
  };
}

function saveFile(name, lines) {
  const href = URL.createObjectURL(new Blob(lines, { type: "application/x-ndjson" }));
  Object.assign(element("a"), { href, download: name }).click();
}
