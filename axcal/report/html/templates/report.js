"use strict";
// Without this script the page shows every entry, and no filters.
const form = document.getElementById("filters");
if (form) {
  const STEP = 25;
  const entries = [...document.querySelectorAll(".entry")];
  const texts = entries.map((entry) => entry.textContent.toLowerCase());
  const selects = [...form.querySelectorAll("select")];
  const more = document.getElementById("more");

  const show = (most) => {
    const words = form.elements.search.value.trim().toLowerCase();
    const chosen = selects.filter((select) => select.value);
    let found = 0;
    entries.forEach((entry, n) => {
      const fits = texts[n].includes(words) && chosen.every((s) => entry.dataset[s.name] === s.value);
      entry.hidden = !fits || ++found > most;
    });
    document.getElementById("count").textContent =
      `${found} of ${entries.length} match` + (found > most ? `; showing the first ${most}.` : ".");
    more.hidden = found <= most;
    more.onclick = () => show(most + 4 * STEP);
  };

  const choose = (values) => {
    form.elements.search.value = "";
    for (const select of selects) {
      const value = values[select.name] ?? "";
      // A cell's mistakes may all have been left out; that must not show everything instead.
      if (![...select.options].some((o) => o.value === value)) select.add(new Option(value));
      select.value = value;
    }
    show(STEP);
  };

  form.addEventListener("input", () => show(STEP));
  form.addEventListener("submit", (event) => event.preventDefault());
  form.addEventListener("reset", () => choose({}));
  document.addEventListener("click", ({ target }) => {
    const cell = target.closest(".heat a")?.parentElement;
    if (!cell) return;
    const table = cell.closest("table");
    choose({
      criterion: table.dataset.criterion,
      judge: table.rows[0].cells[cell.cellIndex].textContent,
      degradation: cell.parentElement.cells[0].textContent,
    });
  });
  form.hidden = false;
  show(STEP);
}
