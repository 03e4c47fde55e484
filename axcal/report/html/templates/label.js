// The labelling page. It moves on only once a label is saved.
const store = data.live ? onServer : inBrowser;
const choices = [...document.querySelectorAll("[data-label]")];
const UNSEEN_MS = 350; // A press this soon after the last is a double tap: nobody has read the item.
const POLL_MS = 2000;

let rater = "";
let mine = {}; // This rater's history of each task.
let taken = new Set(); // Tasks that another rater has labelled, or has on show.
let at = 0;
let justLabelled = null; // The task that the page moved on from by itself.
let resume = false; // Whether to move on again when the note is written.
let undoable = [];
let lastPress = -Infinity;
let saving = Promise.resolve();
let trouble = "";

const busy = () => document.body.ariaBusy === "true";
const timeOf = (given) => Date.parse(given.labelled_at) || 0;
const notUndone = (task) =>
  (mine[task] ?? []).reduce((kept, x) => (x.undoes ? kept.filter((k) => timeOf(k) < Date.parse(x.undoes)) : [...kept, x]), []);
const standing = (task) => notUndone(task).at(-1);
const isOpen = (task) => !standing(task) && !taken.has(task);
const draftKey = (task) => `${taskKey(rater, task)}:note`;
const noteOf = (task) => local.get(draftKey(task)) ?? standing(task)?.note ?? "";
const downloadKey = () => `axcal-2:downloaded:${folded(rater)}`;

function nextOpen(from) {
  const count = data.tasks.length;
  for (let step = 0; step < count; step++) if (isOpen((from + step) % count)) return (from + step) % count;
  return null;
}

// A second look goes in order, so that nobody can pick the items that a judge got wrong.
const furthest = () => (data.in_order ? nextOpen(0) : null) ?? data.tasks.length - 1;

function receive(reply) {
  Object.assign(mine, reply.mine);
  taken = new Set(reply.taken);
  $("answer").textContent = reply.answer ?? "";
  $("answer").hidden = !reply.answer;
  trouble = "";
}

/** Saves happen one at a time, in the order asked. Resolves to whether this one worked. */
function save(task, given) {
  const who = rater;
  return (saving = saving.then(async () => {
    try {
      receive(await store.save(who, task, given));
      if (local.get(draftKey(task)) === given.note) local.set(draftKey(task), null);
      return true;
    } catch (error) {
      trouble = `Not saved: ${error.message}.`;
      return false;
    } finally {
      showState();
    }
  }));
}

function showItem() {
  const { item, criterion, dispute } = data.tasks[at];
  const { content, markdown: trees } = data.items[item];
  const { given, asked, judged } = itemParts(content, $("raw").checked ? {} : trees);
  const panes = Object.entries({ "What the response was given": given, "The response": [...asked, ...judged] });
  $("item").replaceChildren(
    ...panes.filter(([, parts]) => parts.length).map(([name, parts]) =>
      Object.assign(element("section", "", parts), { tabIndex: 0, ariaLabel: name }),
    ),
  );
  $("raw").parentElement.hidden = !Object.keys(trees).length;
  $("place").textContent = `${at + 1} of ${data.tasks.length} `;
  $("place").append(Object.keys(data.criteria).length > 1 ? chip(criterion) : "");
  $("question").textContent = data.criteria[criterion].text;
  for (const condition of document.querySelectorAll("[data-condition]")) {
    condition.textContent = data.criteria[criterion][condition.dataset.condition];
    condition.parentElement.hidden = !condition.textContent;
  }
  $("dispute").replaceChildren(
    ...(dispute ?? []).map(({ who, label, reason }) =>
      element("div", "", element("p", "", userText(who, "", "b"), " ", chip(label)), reason && userText(reason)),
    ),
  );
  $("find").value = $("found").textContent = "";
  $("note").value = noteOf(at);
  $("swayed").checked = Boolean(standing(at)?.verdict_seen);
  document.querySelector("main").scrollTop = 0;
  $("item").firstElementChild.focus({ preventScroll: true });
}

/** What to tell a rater who has changed a label. */
function historyOf(task, inFull) {
  const earlier = notUndone(task).filter((x, n, all) => x.label !== (all[n + 1] ?? x).label);
  const dated = (x) => x.label + (x.labelled_at ? ` (${new Date(x.labelled_at).toLocaleString()})` : "");
  const tunes = standing(task)?.verdict_seen && !data.tasks[task].verdict_seen;
  return [
    tunes && `A judge was measured on item ${task + 1}, so this change serves tuning, and the first label stays the evidence.`,
    inFull && earlier.length && `Earlier you gave ${earlier.map(dated).join(", ")}.`,
  ].filter(Boolean).join(" ");
}

function showState() {
  const given = standing(at);
  const count = data.tasks.filter((_, task) => standing(task)).length;
  const left = data.tasks.filter((_, task) => isOpen(task)).length;
  const last = justLabelled !== null && standing(justLabelled);
  Object.assign($("progress"), { max: data.tasks.length, value: data.tasks.length - left });
  $("count").textContent = `${count} labelled, ${left} left`;
  $("who").textContent = rater;
  for (const button of choices) button.ariaPressed = given?.label === button.dataset.label;
  $("last").hidden = !last;
  $("noting").hidden = Boolean(last);
  if (last) $("last-label").replaceChildren(`Item ${justLabelled + 1} `, chip(last.label));
  $("note").placeholder = $("note").ariaLabel = `Note on item ${at + 1}`;
  $("undo").disabled = !undoable.length;
  $("back").disabled = at === 0;
  $("next").disabled = at >= furthest();
  // Once a download is out, a report may have shown this rater the judge's verdicts.
  const sent = given && timeOf(notUndone(at)[0]) < (local.get(downloadKey()) ?? 1);
  $("swayed").parentElement.hidden = data.live || data.tasks[at].tuning_only || !sent;
  $("history").textContent = historyOf(last ? justLabelled : at, !last);
  const done = data.live ? "All done. Every label is saved." : "All done. Download your labels, and send the file back.";
  const lossy = !data.live && local.unsaved.size && "This browser keeps no progress: download your labels before you leave.";
  const notice = trouble || lossy || (left ? "" : done);
  if ($("notice").textContent !== notice) $("notice").textContent = notice;
  $("notice").className = `note ${trouble ? "bad" : lossy ? "warn" : "good"}`;
}

function go(task, from = null) {
  saveNote();
  at = Math.max(0, Math.min(furthest(), task));
  [justLabelled, resume] = [from, false];
  session.set(`axcal-2:${data.key}`, { rater, at });
  showItem();
  showState();
  poll();
}

function moveOn() {
  const next = nextOpen(at);
  if (next !== null) go(next, at);
}

async function choose(label) {
  const hasty = performance.now() - lastPress < UNSEEN_MS;
  lastPress = performance.now();
  if (hasty || busy()) return;
  const task = at;
  document.body.ariaBusy = true;
  if (await save(task, { label, note: noteOf(task), verdict_seen: $("swayed").checked })) {
    undoable.push([task, standing(task).labelled_at]);
    if (at === task) moveOn();
    showState();
  }
  document.body.ariaBusy = false;
  lastPress = performance.now();
}

async function undo() {
  if (busy() || !undoable.length) return;
  const [task, undoes] = undoable.at(-1);
  const { label, note } = standing(task);
  document.body.ariaBusy = true;
  if (await save(task, { label, note: "", undoes })) {
    if (note && !standing(task)) local.set(draftKey(task), note);
    go(task);
  }
  undoable.pop();
  document.body.ariaBusy = false;
}

// A note on an item with no label yet waits as a draft, and is saved with the label.
function saveNote() {
  const [given, note] = [standing(at), local.get(draftKey(at))];
  if (!given || note === null) return;
  local.set(draftKey(at), null);
  if (note === given.note) return;
  const key = draftKey(at);
  save(at, { label: given.label, note, verdict_seen: Boolean(given.verdict_seen) }).then(
    (saved) => saved || local.set(key, note),
  );
}

function writeNote(task) {
  const back = task !== at;
  if (back) go(task);
  [justLabelled, resume] = [null, back];
  showState();
  $("note").focus();
}

function poll() {
  if (!data.live || !rater) return;
  // A poll that works must not hide that a label was not saved.
  onServer.poll(rater, at).then(
    (reply) => {
      const kept = trouble.startsWith("Not saved") ? trouble : "";
      receive(reply);
      trouble = kept;
    },
    (error) => (trouble ||= `${error.message}.`),
  ).then(showState);
}

async function signIn(name, task) {
  saveNote();
  await saving;
  try {
    const reply = await store.load(name);
    [rater, mine, undoable] = [name, {}, []];
    receive(reply);
  } catch (error) {
    $("refused").textContent = `${error.message}.`;
    return welcome();
  }
  const others = (local.get("axcal-2:raters") ?? []).filter((known) => folded(known) !== folded(name));
  local.set("axcal-2:raters", [name, ...others].slice(0, 6));
  $("welcome").close();
  at = task ?? nextOpen(0) ?? 0;
  go(at);
}

function welcome() {
  const resumes = (local.get("axcal-2:raters") ?? []).map((name) =>
    Object.assign(userText(name, "", "button"), { type: "button", onclick: () => signIn(name) }),
  );
  $("known").replaceChildren(...(resumes.length ? ["Or go on as ", ...resumes] : []));
  $("rater").value = rater;
  if (!$("welcome").open) $("welcome").showModal();
}

function showList() {
  const fits = { all: () => true, open: isOpen, noted: noteOf }[$("which").value] ??
    ((task) => standing(task)?.label === $("which").value);
  const reach = furthest();
  const rows = document.createDocumentFragment();
  data.tasks.forEach(({ item, criterion }, task) => {
    if (!fits(task)) return;
    const state = standing(task)?.label ?? (taken.has(task) ? "another rater" : "to do");
    const about = [Object.keys(data.criteria).length > 1 && criterion, data.items[item].preview].filter(Boolean);
    const row = element("button", "", element("b", "", `${task + 1}`), userText(about.join(" · "), "", "span"),
      noteOf(task) && chip("note"), chip(state));
    Object.assign(row, { value: task, disabled: task > reach, ariaCurrent: task === at });
    rows.append(row);
  });
  $("tasks").replaceChildren(rows);
  if (!$("list").open) $("list").showModal();
  if (document.activeElement !== $("which")) $("tasks").querySelector('[aria-current="true"]')?.focus();
}

const KEYS = {
  ...Object.fromEntries(choices.flatMap(({ dataset: { label } }, n) =>
    [label[0], n + 1].map((key) => [key, () => choose(label)]))),
  n: (event) => writeNote(event.shiftKey ? at : justLabelled ?? at),
  u: undo,
  l: showList,
  h: welcome,
  b: () => go(at - 1),
  arrowleft: () => go(at - 1),
  arrowright: () => go(at + 1),
  slash: () => $("find").focus(),
};

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input:not([type=checkbox]), select");
  // A key that is held down must not label items that nobody read, nor press a button again.
  if (event.repeat && event.key === "Enter" && !typing) event.preventDefault();
  if (document.querySelector("dialog[open]") || event.isComposing) return;
  if (typing) {
    if (event.key !== "Escape" && (event.key !== "Enter" || event.target !== $("note"))) return;
    $("item").firstElementChild.focus({ preventScroll: true });
    if (resume && event.target === $("note")) moveOn();
    return;
  }
  // A letter counts as typed. On a layout without Latin letters, the key in its place counts.
  const place = event.code.replace(/^(Key|Digit|Numpad(?=\d))/, "").toLowerCase();
  const typed = /^([a-z0-9]|.{2,})$/i.test(event.key) && !["Dead", "Process"].includes(event.key);
  const action = KEYS[event.key === "/" ? "slash" : typed ? event.key.toLowerCase() : place];
  if (!action || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  if (event.repeat) return;
  if (!busy()) action(event);
  else if (action === KEYS.n) saving.then(() => setTimeout(action, 0, event));
});

for (const button of choices) button.onclick = () => choose(button.dataset.label);
$("back").onclick = KEYS.b;
$("next").onclick = KEYS.arrowright;
$("undo").onclick = undo;
$("note-last").onclick = () => writeNote(justLabelled);
$("note-this").onclick = () => writeNote(at);
$("note").oninput = () => local.set(draftKey(at), $("note").value);
$("note").onblur = saveNote;
$("raw").onchange = showItem;
$("who").onclick = $("help").onclick = welcome;
$("show-list").onclick = $("which").onchange = showList;
$("close-list").onclick = () => $("list").close();
$("tasks").onclick = ({ target }) => {
  if (!target.closest("button")) return;
  $("list").close();
  go(Number(target.closest("button").value));
};
$("list").onclose = () => $("list").open || $("tasks").replaceChildren();
$("welcome").onclose = () => rater || welcome();
$("sign-in").onsubmit = (event) => {
  event.preventDefault();
  const name = $("rater").value.trim();
  signIn(name, folded(name) === folded(rater) ? at : undefined);
};
$("download").onclick = async () => {
  await saving;
  if (!Object.values(mine).flat().length) return void ($("notice").textContent = "Nothing is labelled yet.");
  download(rater, mine);
  local.set(downloadKey(), Date.now());
};
// Another tab of this page may have labelled some items.
addEventListener("storage", async () => {
  if (data.live || !rater) return;
  receive(await store.load(rater));
  showState();
});
setInterval(poll, POLL_MS);

// A new tab always asks who is there. A reload does not.
const before = session.get(`axcal-2:${data.key}`);
if (before) signIn(before.rater, before.at);
else welcome();
