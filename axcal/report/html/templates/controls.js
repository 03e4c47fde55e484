// The labelling page's dialogs, keys and buttons. Each only tells the model what the rater did.
const POLL_MS = 2000;

async function signIn(name) {
  try {
    if (folded(name) !== folded(model.rater)) await model.signIn(name);
  } catch (error) {
    return setText("refused", `${error.message}.`);
  }
  const others = (local.get("axcal-2:raters") ?? []).filter((known) => folded(known) !== folded(name));
  local.set("axcal-2:raters", [name, ...others].slice(0, 6));
  $("welcome").close();
  focusItem();
  if (!model.progress().left) showList();
}

/** The instructions. Only where it `asksName` can the dialog change who is labelling. */
function welcome(asksName) {
  const resumes = (local.get("axcal-2:raters") ?? []).map((name) =>
    Object.assign(userText(name, "", "button"), { type: "button", onclick: () => signIn(name) }),
  );
  $("known").replaceChildren(...(resumes.length ? ["Or go on as ", ...resumes] : []));
  $("rater").value = model.rater;
  [$("naming").hidden, $("close-help").hidden] = [!asksName, asksName];
  if (!$("welcome").open) $("welcome").showModal();
  $(asksName ? "rater" : "close-help").focus();
  $("rater").select();
}

function showList() {
  drawList();
  $("list").showModal();
  $("tasks").querySelector('[aria-current="true"]')?.focus();
}

// The field must have the focus before the next key comes, or that key would be taken for a label.
function openNote(here) {
  model.openNote(here);
  draw();
  $("note").focus();
}

function answerByKey(key) {
  const choice = questionOf(model.cursor ?? model.tasks.at(-1)).choices.find(({ keys }) => keys.includes(key));
  if (choice) model.answer(choice.label);
  else model.refuse(`${key.toUpperCase()} is no answer to this question, and was not counted.`);
}

function step(by) {
  const place = model.cursor === null ? model.tasks.length : model.tasks.indexOf(model.cursor);
  model.point(model.tasks[place + by]);
}

const KEYS = {
  n: (event) => openNote(event.shiftKey),
  u: () => model.undo(),
  j: () => step(1),
  k: () => step(-1),
  l: showList,
  h: () => welcome(false),
  m: () => $("echoes").click(),
  b: () => model.go(model.item - 1),
  arrowleft: () => model.go(model.item - 1),
  arrowright: () => model.go(model.item + 1),
  enter: () => model.moveOn(),
  slash: () => $("find").focus(),
};

function whileTyping(event) {
  const { key, shiftKey, target } = event;
  if (key === "Enter" && target === $("find")) return nextMatch(shiftKey ? -1 : 1);
  if (key !== "Enter" && key !== "Escape") return;
  event.preventDefault(); // Escape would clear the search.
  if (target === $("note")) model.closeNote(true);
  focusItem();
}

document.addEventListener("keydown", (event) => {
  const typing = event.target.matches("input:not([type=checkbox]), select");
  // A key that is held down must not label items that nobody read, nor press a button again.
  if (event.repeat && event.key === "Enter" && !typing) event.preventDefault();
  if (document.querySelector("dialog[open]") || event.isComposing || !model.rater) return;
  if (typing) return whileTyping(event);
  if (event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "Enter" && event.target.matches("button, summary")) return;
  // A letter counts as typed. On a layout without Latin letters, the key in its place counts.
  const place = event.code.replace(/^(Key|Digit|Numpad(?=\d))/, "").toLowerCase();
  const typed = /^([a-z0-9]|.{2,})$/i.test(event.key) && !["Dead", "Process"].includes(event.key);
  const key = event.key === "/" ? "slash" : typed ? event.key.toLowerCase() : place;
  if (!KEYS[key] && key.length !== 1) return;
  event.preventDefault();
  if (event.repeat) return;
  if (KEYS[key]) KEYS[key](event);
  else answerByKey(key);
});

// After a click, Enter should move on, and not press the same button again.
$("panel").addEventListener("click", ({ target, detail }) => {
  if (detail && target.closest("button") && model.noting === null) focusItem();
});
$("questions").onclick = ({ target }) => {
  const [question, button] = [target.closest(".question"), target.closest("button")];
  if (button) model.answer(button.dataset.label, Number(question.dataset.task));
  else if (question) model.point(Number(question.dataset.task));
};
$("back").onclick = KEYS.b;
$("next").onclick = KEYS.arrowright;
$("move-on").onclick = KEYS.enter;
$("undo").onclick = KEYS.u;
$("swayed").onchange = () => (model.swayed = $("swayed").checked);
$("note-last").onclick = () => openNote(false);
$("note-this").onclick = () => openNote(true);
$("note").onfocus = () => model.noting ?? model.openNote();
$("note").oninput = () => model.writeNote($("note").value);
$("note").onblur = () => model.closeNote();
$("find").oninput = findInItem;
$("raw").onchange = drawItem;
$("echoes").checked = local.get("axcal-2:echoes");
$("echoes").onchange = () => {
  local.set("axcal-2:echoes", $("echoes").checked);
  drawItem();
  focusItem();
  $("item").querySelector(".echo")?.scrollIntoView({ block: "nearest" });
};
$("who").onclick = () => welcome(true);
$("help").onclick = KEYS.h;
$("close-help").onclick = () => ($("welcome").close(), focusItem());
$("welcome").onclose = () => model.rater || welcome(true);
$("sign-in").onsubmit = (event) => {
  event.preventDefault();
  signIn($("rater").value.trim());
};
$("show-list").onclick = showList;
$("which").onchange = drawList;
for (const word of new Set(data.questions.flatMap(({ choices }) => choices.map((choice) => choice.word)))) {
  $("which").add(new Option(word, `is ${word}`));
}
$("close-list").onclick = () => $("list").close();
$("tasks").onclick = ({ target }) => {
  if (!target.closest("button")) return;
  $("list").close();
  model.go(Number(target.closest("button").value));
};
$("list").onclose = () => $("list").open || ($("tasks").replaceChildren(), focusItem());
$("download").onclick = async () => {
  focusItem();
  await model.settled();
  const works = store.everything(model.rater);
  if (!works.some(({ history }) => history.length)) return model.refuse("Nothing is labelled yet.");
  download(works, data.key);
  local.set(downloadKey(), Date.now());
};

if (data.live) setInterval(() => model.busy || model.refresh(), POLL_MS);
else addEventListener("storage", () => model.refresh(true));
addEventListener("pagehide", () => model.closeNote());
model.restore().then((restored) => restored || welcome(true), () => welcome(true));
