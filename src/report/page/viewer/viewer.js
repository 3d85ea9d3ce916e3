// The viewer of a run: its steps beside their source and the variables, its chart, and the filters.

/** The viewer keeps these in the address, so that a reload or a link shows the same. */
const VIEWER_SETTINGS = ["step", "process", "find", "no-advice"];

/** @param {Record<string, string | null>} changes */
function noteInAddress(changes) {
  const next = new URLSearchParams(location.hash.slice(1));
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) next.delete(key);
    else next.set(key, value);
  }
  try {
    if (`#${next}` !== (location.hash || "#")) history.replaceState(history.state, "", `#${next}`);
  } catch {
    // A browser refuses very many changes in a short time, as when a key is held. The next one catches up.
  }
}

/** @param {() => void} onChange */
function stepFilters(onChange) {
  const process = html("select", { id: "process" });
  const find = html("input", { id: "find", type: "search", size: 14 });
  const advice = html("input", { id: "advice", type: "checkbox" });
  for (const control of [process, find, advice]) control.addEventListener("input", onChange);
  return {
    elements: [html("label", {}, "Process ", process), html("label", {}, "Find ", find), html("label", {}, advice, " Advice")],
    /** @param {string[]} names */
    offer(names) {
      const given = new URLSearchParams(location.hash.slice(1));
      const chosen = given.get("process") ?? "";
      const options = [...new Set([...names, chosen])].filter(Boolean).map((name) => html("option", { value: name }, name));
      process.replaceChildren(html("option", { value: "" }, "all"), ...options);
      process.value = chosen;
      find.value = given.get("find") ?? "";
      advice.checked = !given.has("no-advice");
    },
    clear() {
      [process.value, find.value, advice.checked] = ["", "", true];
    },
    /**
     * The rows that pass.
     * @param {Library} library
     * @param {Run} run
     */
    apply(library, run) {
      noteInAddress({ process: process.value || null, find: find.value || null, "no-advice": advice.checked ? null : "" });
      const rows = Array.from({ length: run.steps.length + run.blocked.length }, (_, row) => row);
      const [wanted, piece, hasAdvice] = [process.value, find.value.toLowerCase(), advice.checked];
      if (!wanted && !piece && hasAdvice) return rows;
      return rows.filter((row) => {
        const { name, place, text, effects, isAdvice } = stepOf(library, stepInRow(run, row));
        return (!wanted || name === wanted) && (hasAdvice || !isAdvice) && `${place} ${text} ${effects}`.toLowerCase().includes(piece);
      });
    },
  };
}

/**
 * @param {Library} library
 * @param {(row: number) => void} [onSelect] A page that has this shows the variables itself.
 */
function runViewer(library, onSelect) {
  /** @type {Run} */
  const noRun = { omitted: 0, steps: [], blocked: [], cycle_start: null, failed: null, arrows: [], remarks: [], initial: null, end: "" };
  /** @type {View} */
  const view = { library, run: noRun, shown: [], selected: -1, select };
  const lists = [stepList(view), chart(view)];
  const source = sourcePane(library);
  const filters = stepFilters(filter);
  const [remarks, state, count] = [html("ul", { id: "why" }), html("div"), html("span", { id: "count", class: "quiet" })];
  const number = html("input", { id: "number", type: "number", min: 1 });

  /** @type {(id: string, text: string, action: () => void) => HTMLButtonElement} */
  function button(id, text, action) {
    const element = html("button", { id }, text);
    element.addEventListener("click", action);
    return element;
  }

  /** A deadlock fails at its first blocked process, and a formula at the last step. */
  const failingRow = () => view.run.failed ?? view.run.steps.length - (view.run.blocked.length > 0 ? 0 : 1);
  const toFailure = button("to-failure", "To the failure", () => jump(failingRow()));
  const toCycle = button("to-cycle", "To the cycle", () => jump(Math.min(view.run.cycle_start ?? 0, view.run.steps.length - 1)));

  function draw() {
    const { run, selected } = view;
    for (const list of lists) list.reveal(placeAmong(view.shown, selected));
    if (document.activeElement !== number) number.value = selected >= 0 && selected < run.steps.length ? String(run.omitted + selected + 1) : "";
    if (selected >= 0) source.show(rowOf(library, run, selected));
    if (onSelect) return;
    const heading = selected < 0 || selected >= run.steps.length ? "Variables" : `Variables after step ${run.omitted + selected + 1}`;
    const gap = !run.initial && html("span", { class: "quiet" }, " as far as the steps have written them");
    const end = !run.initial && run.end && html("p", { class: "code" }, `At the end: ${run.end}`);
    state.replaceChildren(html("div", {}, html("h3", {}, heading, gap), variableList(variablesAfter(library, run, selected)), end));
  }

  /** @param {number} row */
  function select(row) {
    view.selected = row;
    noteInAddress({ step: String(view.run.omitted + row + 1) });
    draw();
    onSelect?.(row);
  }

  function filter() {
    view.shown = filters.apply(library, view.run);
    const total = view.run.steps.length;
    const shown = placeAmong(view.shown, total);
    count.textContent = shown < total ? `${shown.toLocaleString("en")} of ${counted(total, "step")}` : counted(total, "step");
    for (const list of lists) list.resize(view.shown.length);
    draw();
  }

  /**
   * Goes to a row, even if the filters hide it.
   * @param {number} row
   */
  function jump(row) {
    if (row < 0) return;
    if (view.shown[placeAmong(view.shown, row)] !== row) {
      filters.clear();
      filter();
    }
    select(row);
  }

  /** @param {number} rows */
  function move(rows) {
    const place = placeAmong(view.shown, view.selected);
    const isHidden = view.shown[place] !== view.selected;
    const target = view.shown[Math.max(0, Math.min(view.shown.length - 1, place + rows - Number(isHidden && rows > 0)))];
    if (target !== undefined) select(target);
  }

  /** @type {Record<string, number>} */
  const keys = { ArrowUp: -1, ArrowDown: 1, PageUp: -15, PageDown: 15, Home: -Infinity, End: Infinity };
  for (const list of lists) {
    list.element.addEventListener("keydown", (event) => {
      if (!(event.key in keys) || event.altKey) return;
      event.preventDefault();
      move(keys[event.key]);
    });
  }
  number.addEventListener("input", () => {
    const row = number.valueAsNumber - view.run.omitted - 1;
    if (Number.isInteger(row) && row < view.run.steps.length) jump(row);
  });

  /** @param {Run["remarks"][number]} remark */
  function remark({ text, step }) {
    const row = (step ?? 0) - view.run.omitted - 1;
    const link = row >= 0 && html("button", {}, `Step ${step}`);
    if (link) link.addEventListener("click", () => jump(row));
    return html("li", {}, withCode(text), " ", link);
  }

  const moves = [button("previous", "Previous", () => move(-1)), button("following", "Next", () => move(1)), toCycle, toFailure];
  const key = [["advice", "advice"], ["fault", "fails or is blocked"], ["cycle", "repeats for ever"], ["selected", "chosen"]];
  const element = html(
    "div",
    { class: "viewer" },
    remarks,
    html("div", { class: "controls" }, moves, html("label", {}, "Step ", number), filters.elements, count),
    html("div", { class: "panes" }, html("div", {}, html("h3", {}, "Steps"), lists[0].element), html("div", {}, source.element, state)),
    html("p", { class: "key" }, key.map(([kind, text]) => html("span", {}, html("span", { class: `swatch ${kind}` }), text))),
    html("h3", {}, "Chart"),
    lists[1].element,
  );
  return {
    element,
    /**
     * The element must be in the document. Without a row, the address names one, or else it is the failure.
     * @param {Run} run
     * @param {number} [row]
     */
    show(run, row) {
      view.run = run;
      const named = Number(new URLSearchParams(location.hash.slice(1)).get("step") ?? NaN) - run.omitted - 1;
      const usual = run.cycle_start !== null && run.cycle_start < run.steps.length ? run.cycle_start : failingRow();
      view.selected = row ?? (stepInRow(run, named) === undefined ? usual : named);
      const processes = [...new Set(statementsIn(library, run).map(([process]) => library.processes[process]))];
      filters.offer(processes.sort(([a], [b]) => a - b).map(([, name]) => name));
      remarks.replaceChildren(...run.remarks.map(remark));
      toCycle.hidden = run.cycle_start === null;
      toFailure.hidden = onSelect !== undefined && run.failed === null;
      for (const list of lists) list.fitColumns();
      filter();
    },
  };
}
