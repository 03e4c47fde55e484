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

const RIGHT_TO_LEFT = /[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]/;

/** The direction of most of the words. A browser goes by the first, which may be a brand's name. */
function direction(text) {
  if (!RIGHT_TO_LEFT.test(text)) return "ltr";
  const words = text.match(/[\p{L}\p{M}]+/gu) ?? [];
  return words.filter((word) => RIGHT_TO_LEFT.test(word)).length * 2 >= words.length ? "rtl" : "ltr";
}

const directed = (tag, className, text) => Object.assign(element(tag, className, text), { dir: direction(text) });

/** Control characters would be invisible, so they are shown as their symbols. */
function userText(raw, className = "text", tag = "div") {
  const text = raw.replace(/[\0-\b\v\f\x0e-\x1f]/g, (c) => String.fromCharCode(0x2400 + c.charCodeAt(0)));
  if (!RIGHT_TO_LEFT.test(text) || !["text", "code"].includes(className)) return directed(tag, className, text);
  // Each line of prose has a direction of its own, and so has each string of JSON.
  if (className === "code" && /^\s*[[{]/.test(text)) {
    return element(tag, className, text.split(/(?<=")([^"\n]*)(?=")/).map((piece) => (RIGHT_TO_LEFT.test(piece) ? directed("bdi", "", piece) : piece)));
  }
  const lines = text.split(/(?<=\n)/).map((line) => directed("span", "line", line));
  return Object.assign(element(tag, className, lines), { dir: direction(text) });
}

/** JSON's escapes for letters outside ASCII, as those letters. */
const unescaped = (text) =>
  text.replace(/\\\\|\\u(?!00[0-9])([0-9a-f]{4})/gi, (all, code) => (code ? String.fromCharCode(parseInt(code, 16)) : all));

const chip = (text, tone = TONES[text] ?? "quiet") => element("span", `chip ${tone}`, text);

// A node is text, or [tag, ...nodes] as markdown.py made it. A number is a list item's own.
function markdown(node) {
  if (typeof node === "string") return node;
  const [tag, ...children] = node;
  const made = /^h\d$/.test(tag) ? element("p", "heading") : element(tag);
  if (typeof children[0] === "number") made.value = children.shift();
  for (const child of children) made.append(markdown(child));
  if (["p", "ul", "ol", "table", "blockquote"].includes(made.localName)) made.dir = direction(made.textContent);
  return tag === "table" ? Object.assign(element("div", "scroll", made), { tabIndex: 0 }) : made;
}

function turn(title, body, className, open) {
  const box = element("details", `turn ${className}`, userText(title, "", "summary"), body);
  box.open = open;
  return box;
}

const machineTurn = (title, text, open) => turn(title, userText(text, "code"), "machine", open);

/** A click shows it at its full size, or makes it fit again. */
function figure(name, src) {
  const image = Object.assign(element("img"), { src, alt: name });
  const button = Object.assign(element("button", "", image), { type: "button", title: "Change the size" });
  button.onclick = ({ detail }) => {
    button.classList.toggle("full");
    if (detail) button.closest("section").focus({ preventScroll: true });
  };
  return element("figure", "image scroll", button, userText(name, "", "figcaption"));
}

/** An item's fields as sections: what was `given`, and what is `judged`. `raw` is as a judge reads it. */
function itemParts(item, { trees = {}, raw = false, sides = ["Response A", "Response B"] } = {}) {
  const { context, reference, tools, extra, query, response, response_a, response_b, checklist, files, images = {}, ...others } = item;
  const toolNames = new Map();
  const unplaced = new Set(Object.keys(images));
  const picture = (name) => (unplaced.delete(name), figure(name, images[name]));
  const pictured = (part, text) => {
    const named = Object.keys(images).filter((name) => text.includes(name));
    return named.length ? element("div", "", part, named.map(picture)) : part;
  };
  const prose = (text, path) =>
    pictured(trees[path] && !raw ? element("div", "markdown", trees[path].map(markdown)) : userText(text || "(empty)"), text);
  const json = (text) => (raw ? text : unescaped(text));
  const transcript = (content, path) => {
    if (content === undefined) return [];
    if (typeof content === "string") return [prose(content, path)];
    return content.flatMap(({ role, content: text, tool_calls, tool_call_id, is_error }, n) => {
      if (role === "tool") {
        const title = `${toolNames.get(tool_call_id) ?? "tool"} ${is_error ? "failed" : "returned"}`;
        return turn(title, pictured(userText(json(text), "code"), text), "machine heard", text.length < LONG);
      }
      const calls = (tool_calls ?? []).map(({ id, function: call }) => {
        toolNames.set(id, call.name);
        return machineTurn(`calls ${call.name}`, json(call.arguments), true);
      });
      const open = role !== "system" || text.length < LONG;
      return text ? [turn(role, prose(text, `${path}.${n}`), role === "assistant" ? "" : "heard", open), ...calls] : calls;
    });
  };
  const field = (title, parts, className = "") =>
    parts.length ? element("div", `field ${className}`, element("h3", "", title), parts) : [];
  const named = (texts) => Object.entries(texts ?? {}).flatMap(([name, text]) => field(name, [userText(text)]));
  const definitions = Array.isArray(tools)
    ? tools.map((tool) => machineTurn(tool.name, JSON.stringify(tool, null, 2), false))
    : transcript(tools);
  const written = typeof files === "string" ? { files } : files ?? {};
  const pair = [field(sides[0], transcript(response_a, "response_a"), "judged"), field(sides[1], transcript(response_b, "response_b"), "judged")].flat();
  const entries = Array.isArray(checklist) ? checklist.map(({ id, text, points }) => `${id} (${points < 0 ? "a fault, " : ""}${points} ${Math.abs(points) === 1 ? "point" : "points"}): ${text}`).join("\n") : checklist;
  const parts = {
    given: [
      field("Source", transcript(context, "context")),
      field("Reference answer", transcript(reference, "reference")),
      named(extra),
      named(others),
      field("Tools", definitions),
    ].flat(),
    asked: [field("Query", transcript(query, "query")), field("Checklist", entries ? [userText(entries)] : [], "checklist")].flat(),
    judged: [
      field("Response", transcript(response, "response"), "judged"),
      pair.length ? element("div", "field pair", pair) : [],
      field("Files", Object.entries(written).map(([path, text]) => machineTurn(path, text, true)), "judged"),
    ].flat(),
  };
  return { ...parts, asked: [field("Images", [...unplaced].map(picture)), parts.asked].flat() };
}

function saveFile(name, lines) {
  const href = URL.createObjectURL(new Blob(lines, { type: "application/x-ndjson" }));
  Object.assign(element("a"), { href, download: name }).click();
}
