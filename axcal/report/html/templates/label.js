"use strict";
// Items' text only ever goes through textContent, so none of it can become markup.
const $ = (id) => document.getElementById(id);
const data = JSON.parse($("data").textContent);
const storageKey = `axcal-labels-${data.key}`;
const choices = [...$("choices").children];
const LONG = 1500; // Characters past which a system prompt or a tool's result starts folded.
let state = { format: 1, at: 0, rater: "", labels: {}, notes: {} };
let storageFails = false;

function load() {
  try {
    state = JSON.parse(localStorage.getItem(storageKey)) ?? state;
  } catch {
    storageFails = true;
  }
}

function save() {
  try {
    localStorage.setItem(storageKey, JSON.stringify(state));
  } catch {
    storageFails = true;
  }
}

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children);
  return made;
}

function turn(title, text, machine, open = true) {
  const body = element("div", machine ? "code" : "text", text);
  const box = element("details", machine ? "turn machine" : "turn", element("summary", "", title), body);
  box.open = open;
  return box;
}

function transcript(content, names) {
  if (typeof content === "string") return [element("div", "text", content || "(empty)")];
  return content.flatMap((message) => {
    const { role, content: text } = message;
    if (role === "tool") {
      const title = `${names.get(message.tool_call_id) ?? "tool"} ${message.is_error ? "failed" : "returned"}`;
      return turn(title, text, true, text.length < LONG);
    }
    const calls = (message.tool_calls ?? []).map(({ id, function: call }) => {
      names.set(id, call.name);
      return turn(`calls ${call.name}`, call.arguments, true);
    });
    return text ? [turn(role, text, false, role !== "system" || text.length < LONG), ...calls] : calls;
  });
}

function section(title, parts, className = "") {
  return parts?.length ? [element("section", className, element("h3", "", title), ...parts)] : [];
}

function showItem(item) {
  const names = new Map();
  const said = (content) => content && transcript(content, names);
  const tools = item.tools?.map((tool) => turn(tool.name, JSON.stringify(tool, null, 2), true, false));
  const files = Object.entries(item.files ?? {}).map(([path, text]) => turn(path, text, true));
  const given = [...section("Source", said(item.context)), ...section("Reference answer", said(item.reference)), ...section("Tools", tools)];
  const judged = [
    ...section("Query", said(item.query)),
    ...section("Response", transcript(item.response, names), "judged"),
    ...section("Files", files, "judged"),
  ];
  const columns = [given, judged].filter((parts) => parts.length);
  $("item").replaceChildren(...columns.map((parts) => element("div", "", ...parts)));
  $("item").scrollTop = 0;
}

function tell(text) {
  $("notice").textContent = text;
  $("notice").hidden = !text;
}

function show() {
  const [item, id] = data.tasks[state.at];
  const criterion = data.criteria[id];
  const done = Object.keys(state.labels).length;
  showItem(data.items[item]);
  $("place").textContent = `${state.at + 1} of ${data.tasks.length}`;
  $("question").textContent = criterion.text;
  for (const button of choices) {
    button.lastElementChild.textContent = criterion[button.dataset.field];
    button.setAttribute("aria-pressed", state.labels[state.at] === button.dataset.label);
  }
  $("note").value = state.notes[state.at] ?? "";
  $("rater").value = state.rater;
  $("back").disabled = state.at === 0;
  $("next").disabled = state.at === data.tasks.length - 1;
  Object.assign($("progress"), { max: data.tasks.length, value: done });
  $("count").textContent = `${done} labelled`;
  if (storageFails) tell("This browser keeps no progress: download your labels before you leave.");
  else tell(done === data.tasks.length ? "All done. Download your labels and send the file back." : "");
}

function go(to) {
  state.at = Math.max(0, Math.min(data.tasks.length - 1, to));
  save();
  show();
}

function choose(label) {
  state.labels[state.at] = label;
  const gap = data.tasks.findIndex((_, at) => !(at in state.labels));
  go(state.at === data.tasks.length - 1 && gap >= 0 ? gap : state.at + 1);
}

function download() {
  changeRater();
  const rater = state.rater.trim();
  if (!Object.keys(state.labels).length) return tell("Nothing is labelled yet.");
  if (!rater) {
    $("rater").focus();
    return tell("Type your name first, so that your labels stay apart from other people's.");
  }
  const lines = Object.entries(state.labels).map(([at, label]) => {
    const [item, criterion] = data.tasks[at];
    const row = { id: data.items[item].id, criterion, rater, label, note: state.notes[at] ?? "" };
    const about = { wording: data.criteria[criterion].wording, tuning_only: data.tuning_only, format: 1 };
    return JSON.stringify({ ...row, ...about }) + "\n";
  });
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(lines, { type: "application/x-ndjson" }));
  link.download = `labels-${rater.replace(/[^\p{L}\p{N}]+/gu, "-")}-${data.key.slice(0, 6)}.jsonl`;
  link.click();
  state.owner = rater;
  save();
}

// Labels belong to the name that they were downloaded under, so another name gets its own.
function changeRater() {
  const { others = {}, ...mine } = state;
  const rater = state.rater.trim();
  if (!rater || !mine.owner || mine.owner === rater) return;
  const theirs = others[`by ${rater}`] ?? { at: 0, labels: {}, notes: {} };
  state = { ...theirs, format: 1, rater, owner: rater, others: { ...others, [`by ${mine.owner}`]: mine } };
  go(state.at);
  tell(`The labels of ${mine.owner} are put aside; type that name to return to them.`);
}

const KEYS = new Map([
  ...choices.map(({ dataset: { label } }) => [label[0], () => choose(label)]),
  ["n", () => $("note").focus()],
  ...["b", "arrowleft"].map((key) => [key, () => go(state.at - 1)]),
  ["arrowright", () => go(state.at + 1)],
]);

document.addEventListener("keydown", (event) => {
  if (event.target instanceof HTMLInputElement) {
    if (["Enter", "Escape"].includes(event.key) && !event.isComposing) event.target.blur();
    return;
  }
  // A key that is held down must not label items that nobody read.
  const action = KEYS.get(event.key.toLowerCase());
  if (!action || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  action();
});
for (const button of choices) button.onclick = () => choose(button.dataset.label);
$("back").onclick = () => go(state.at - 1);
$("next").onclick = () => go(state.at + 1);
$("download").onclick = download;
$("note").oninput = () => ((state.notes[state.at] = $("note").value), save());
$("rater").oninput = () => ((state.rater = $("rater").value), save());
$("rater").onchange = changeRater;
// A second tab of this page follows the first, so that neither saves over the other's labels.
addEventListener("storage", (event) => event.key === storageKey && (load(), show()));
load();
show();
