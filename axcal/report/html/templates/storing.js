// Where labels go: to the server of `axcal review`, or else into this browser until they are downloaded.
// A rater's history of a task is a list of {label, note, labelled_at, verdict_seen, undoes}.

/** A browser store of JSON. Where the browser refuses, it holds values until the page closes. */
function jsonStore(name) {
  const unsaved = new Map();
  return {
    unsaved,
    get(key) {
      try {
        return unsaved.has(key) ? unsaved.get(key) : JSON.parse(window[name].getItem(key));
      } catch {
        return null;
      }
    },
    set(key, value) {
      try {
        if (value === null) window[name].removeItem(key);
        else window[name].setItem(key, JSON.stringify(value));
        unsaved.delete(key);
      } catch {
        unsaved.set(key, value);
      }
    },
  };
}

const local = jsonStore("localStorage");
const session = jsonStore("sessionStorage");
const folded = (name) => name.trim().normalize().toLowerCase();

// A task's key names the item and the criterion's wording, so another page of it finds the label.
const taskKey = (rater, task) => `axcal-2:${data.tasks[task].key}:${folded(rater)}`;

const inBrowser = {
  async load(rater) {
    return { mine: { ...data.tasks.map((_, task) => local.get(taskKey(rater, task)) ?? []) } };
  },
  async save(rater, task, given) {
    const history = local.get(taskKey(rater, task)) ?? [];
    // The latest label stands, so time must move on even where the clock does not.
    const at = Math.max(Date.now(), Date.parse(history.at(-1)?.labelled_at) + 1 || 0);
    history.push({ ...given, labelled_at: new Date(at).toISOString() });
    local.set(taskKey(rater, task), history);
    return { mine: { [task]: history } };
  },
};

const onServer = {
  load: (rater) => post({ rater, everything: true }),
  save: (rater, task, given) => post({ rater, task, given }),
  poll: (rater, task) => post({ rater, task }),
};

async function post(body) {
  const token = new URLSearchParams(location.search).get("token");
  const reply = await fetch("/labels", {
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: `Bearer ${token}` },
    body: JSON.stringify(body),
    signal: AbortSignal.timeout(20_000),
  }).catch(() => {
    throw new Error("axcal review does not answer. Start it again, and open the address that it prints");
  });
  if (!reply.ok) throw new Error(await reply.text());
  return reply.json();
}

/** Every label that a rater gave, the replaced ones too, as a file that `certify` reads. */
function download(rater, mine) {
  const lines = data.tasks.flatMap(({ item, criterion, ...picked }, task) =>
    (mine[task] ?? []).map((given) => {
      const { id, hash } = data.items[item];
      const verdict_seen = Boolean(picked.verdict_seen || given.verdict_seen);
      const about = { origin: "human", wording: data.criteria[criterion].wording, item_hash: hash };
      const flags = { tuning_only: picked.tuning_only || verdict_seen, verdict_seen, format: data.format };
      return JSON.stringify({ id, criterion, rater, ...given, ...about, ...flags }) + "\n";
    }),
  );
  saveFile(`labels-${rater.replace(/[^\p{L}\p{N}]+/gu, "-")}-${data.key.slice(0, 6)}.jsonl`, lines);
}
