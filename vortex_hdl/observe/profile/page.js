// Fills the page from the elements of data that follow it, one for each run.

async function showRun(run, causes) {
  const { cores, warps, threads } = run.shape, issued = run.slots.warp_instructions;
  const [[headline, advice], ...others] = run.findings;
  document.title = `${run.name}: profile`;
  find("#title").textContent =
    `${run.name} on ${cores} × ${warps} × ${threads} (cores, warps, lanes): ${count(run.cycles)} cycles, ` +
    `${count(issued)} warp instructions, ${percent(run.lanes, issued * threads) || "none"} of their lanes active`;
  find("#headline").textContent = headline;
  find("#advice").textContent = advice;
  find("#findings").replaceChildren(...others.map(([sentence]) => element("li", "", sentence)));

  const instructions = instructionsOf(run), tables = new Tables(run, causes, instructions);
  find("#slots .rows").replaceChildren(tables.slots());
  showRoofline(run);
  find("#abridged").hidden = Boolean(run.timeline);
  find("#timeline").hidden = !run.timeline;
  for (const name of ["accesses", "source", "disassembly", "config"]) find(`#${name}`).hidden = !run.instructions;
  if (run.instructions) {
    find("#accesses .rows").replaceChildren(tables.accesses());
    find("#source .files").replaceChildren(...tables.source());
    find("#disassembly .files").replaceChildren(...tables.disassembly());
    find("#config pre").textContent =
      Object.entries(run.config).map(([key, value]) => `${key} = ${JSON.stringify(value)}`).join("\n");
  }
  if (run.timeline) {
    const { exact, ...bins } = run.timeline;
    new Timeline(run, causes, instructions, await unpackAll(bins), exact && (await unpackAll(exact)));
  }
  document.body.dataset.shown = run.number;
}

document.addEventListener("DOMContentLoaded", () => {
  const [causes] = dataOf("causes"), [leftOut] = dataOf("left-out");
  const runs = dataOf("run").map((run, index) => ({ ...run, number: index + 1 }));
  const longest = runs.reduce((best, run) => (run.cycles > best.cycles ? run : best));
  const list = table([
    ["launch", "", (run) => run.number],
    ["kernel", "text", (run) => run.name],
    ["cycles", "", (run) => count(run.cycles)],
    ["", "text", (run) => bar(causes, run.slots, slotsIn(longest))],
    ["largest loss", "text", (run) => run.findings[0][0]],
  ], runs, (row, run) => {
    row.classList.toggle("chosen", run === longest);
    whenChosen(row, () => {
      find("#runs .chosen").classList.remove("chosen");
      row.classList.add("chosen");
      showRun(run, causes);
    });
  });
  find("#runs .rows").append(list);
  if (leftOut) find("#runs").append(element("p", "", `${count(leftOut)} later launches did not fit on the page.`));
  find("#runs").hidden = runs.length === 1;
  showRun(longest, causes);
});
