// The labelling page's two dialogs, its keys and its buttons.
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
  $("who").textContent = rater;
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
