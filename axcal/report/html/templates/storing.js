// Where labels go: to the server of `axcal review`, or else into this browser until they are downloaded.
// A rater's history of a task is a list of {label, note, labelled_at, verdict_seen, undoes}.

/** A browser store of JSON. Where the browser refuses, it holds values until the page closes. */
function jsonStore(storage) {
  const unsaved = new Map();
  return {
    unsaved,
    keys() {
      try {
        return [...new Set([...Object.keys(storage()), ...unsaved.keys()])];
      } catch {
        return [...unsaved.keys()];
      }
    },
    get(key) {
      try {
        return JSON.parse(unsaved.get(key) ?? storage().getItem(key));
      } catch {
        return null;
      }
    },
    set(key, value) {
      try {
        if (value === null) storage().removeItem(key);
        else storage().setItem(key, JSON.stringify(value));
        unsaved.delete(key);
      } catch {
        unsaved.set(key, JSON.stringify(value));
      }
    },
  };
}

const folded = (name) => name.trim().normalize().toLowerCase();

// A task's key names the item and the criterion's wording, so another page of it finds the label.
const historyKey = (key, rater) => `axcal-2:${key}:${folded(rater)}`;
const ABOUT = "axcal-2:about:";

/** What a label is about is kept beside it, so that it can be downloaded from any later page. */
function inBrowser(data, local, now = Date.now) {
  const history = (key, rater) => local.get(historyKey(key, rater)) ?? [];
  const describe = ({ key, row, item, question }) => {
    const preview = data.items[item].preview.slice(0, 60);
    local.set(ABOUT + key, { series: data.questions[question].series, title: data.title, preview, row });
  };
  const series = new Set(data.questions.map((question) => question.series));
  return {
    async load(rater) {
      const mine = data.tasks.map(({ key }) => history(key, rater));
      data.tasks.forEach((task, n) => mine[n].length && !local.get(ABOUT + task.key) && describe(task));
      return { mine: { ...mine } };
    },
    async save(rater, task, given) {
      const { key } = data.tasks[task];
      const before = history(key, rater);
      // The latest label stands, so time must move on even where the clock does not.
      const at = Math.max(now(), Date.parse(before.at(-1)?.labelled_at) + 1 || 0);
      const after = [...before, { ...given, labelled_at: new Date(at).toISOString() }];
      describe(data.tasks[task]);
      local.set(historyKey(key, rater), after);
      return { mine: { [task]: after } };
    },
    /** A rater's work on tasks that this page lacks. It is `related` if an earlier page of this job had it. */
    elsewhere(rater) {
      const here = new Set(data.tasks.map(({ key }) => key));
      const keys = local.keys().filter((key) => key.startsWith(ABOUT)).map((key) => key.slice(ABOUT.length));
      return keys
        .filter((key) => !here.has(key))
        .map((key) => ({ ...local.get(ABOUT + key), history: history(key, rater) }))
        .filter((work) => work.history.length)
        .map((work) => ({ ...work, related: series.has(work.series) }));
    },
    /** All that a rater ever gave in this job, on this page or an earlier one. */
    everything(rater) {
      const here = data.tasks.map(({ key, row }) => ({ row, history: history(key, rater) }));
      return [...this.elsewhere(rater).filter((work) => work.related), ...here];
    },
  };
}

/** The lines of a file that `certify` reads, with the replaced and the withdrawn labels too. */
function labelLines(rater, works) {
  return works.flatMap(({ row, history }) =>
    history.map(({ verdict_seen, ...given }) => {
      const swayed = verdict_seen ? { verdict_seen, tuning_only: true } : {};
      return JSON.stringify({ ...row, rater, ...given, ...swayed }) + "\n";
    }),
  );
}

function onServer(token) {
  async function post(body) {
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
  return {
    load: (rater) => post({ rater, everything: true }),
    save: (rater, task, given) => post({ rater, task, given }),
    poll: (rater, task) => post({ rater, task }),
    elsewhere: () => [],
  };
}
