// The tables of slots, accesses, source lines and instructions.

function instructionsOf(run) {
  return (run.instructions ?? []).map(([pc, text, symbol, file, line, ...counts]) => ({
    pc, text, file, line,
    symbol: run.functions[symbol] ?? "no symbol",
    place: line ? `${run.files[file]}:${line}` : "",
    counts: Object.fromEntries(run.columns.map((name, index) => [name, counts[index]])),
  }));
}

function slotsIn({ cycles, shape }) {
  return cycles * shape.cores * shape.issue_width;
}

function groupBy(items, key) {
  const groups = new Map();
  for (const item of items) groups.get(key(item))?.push(item) ?? groups.set(key(item), [item]);
  return groups;
}

class Tables {
  constructor(run, causes, instructions) {
    Object.assign(this, { run, causes, instructions, total: slotsIn(run) });
  }

  slotsOf(counts) {
    return sum(this.causes, (cause) => counts[cause.name] ?? 0);
  }

  added(instructions) {
    return Object.fromEntries(this.run.columns.map((name) => [name, sum(instructions, (item) => item.counts[name])]));
  }

  slots() {
    const { slots } = this.run;
    const rows = [...this.causes, { label: "total", phrase: "" }];
    const amount = (cause) => slots[cause.name] ?? this.slotsOf(slots);
    return table([
      ["use", "text", (cause) => cause.label],
      ["slots", "", (cause) => count(amount(cause))],
      ["share", "", (cause) => percent(amount(cause), this.total)],
      ["", "text wide", (cause) => bar([cause], slots, this.total)],
      ["", "text quiet", (cause) => cause.phrase],
    ], rows, (row, cause) => row.classList.toggle("chosen", !cause.name));
  }

  accesses() {
    const waste = ({ counts }) => counts.uncoalesced + counts.conflicts + counts.misses;
    const rows = this.instructions.filter((item) => item.counts.accesses);
    rows.sort((a, b) => waste(b) - waste(a) || b.counts.passes - a.counts.passes);
    const space = (counts) => (counts.local ? "local" : counts.single ? "atomic or I/O" : "global");
    return table([
      ["line", "text", (item) => item.place || item.symbol],
      ["instruction", "code", (item) => `${address(item.pc)}  ${item.text}`],
      ["memory", "text", ({ counts }) => space(counts)],
      ["accesses", "", ({ counts }) => count(counts.accesses)],
      ["passes each", "", ({ counts }) => (counts.passes / counts.accesses).toFixed(2)],
      ["uncoalesced", "", ({ counts }) => count(counts.uncoalesced)],
      ["bank conflicts", "", ({ counts }) => count(counts.conflicts)],
      ["cache hits", "", ({ counts }) => percent(counts.hits, counts.hits + counts.misses)],
      ["misses", "", ({ counts }) => (counts.hits + counts.misses ? count(counts.misses) : "")],
    ], rows);
  }

  // The columns that lines and instructions share. Bars are scaled to the largest of `items`.
  figures(items) {
    const largest = items.reduce((most, item) => Math.max(most, this.slotsOf(item.counts)), 0);
    const stalls = (counts) => this.slotsOf(counts) - counts.warp_instructions;
    const ifRan = (content) => ({ counts }) => (this.slotsOf(counts) ? content(counts) : "");
    return [
      ["slots", "", ifRan((counts) => percent(this.slotsOf(counts), this.total))],
      ["", "text", ({ counts }) => bar(this.causes, counts, largest)],
      ["issued", "", ifRan((counts) => count(counts.warp_instructions))],
      ["stalls", "", ifRan((counts) => count(stalls(counts)))],
      ["lanes", "", ({ counts }) => percent(counts.lanes, counts.warp_instructions * this.run.shape.threads)],
    ];
  }

  source() {
    const files = groupBy(this.instructions.filter((item) => item.line), (item) => item.file);
    if (!files.size) return [element("p", "", "This program has no line table. An ELF file from cc has one.")];
    return this.folded(files, (file) => this.run.files[file], (file, items) => this.lines(file, items));
  }

  lines(file, instructions) {
    const texts = this.run.sources[file], byLine = groupBy(instructions, (item) => item.line);
    const numbers = [...new Set([...Object.keys(texts).map(Number), ...byLine.keys()])].sort((a, b) => a - b);
    const rows = numbers.map((line) => ({ line, text: texts[line], counts: this.added(byLine.get(line) ?? []) }));
    const columns = [...this.figures(rows), ["line", "", (row) => row.line], ["", "code", (row) => row.text]];
    return table(columns, rows, (row, { line }, index) => {
      row.classList.toggle("gap", index > 0 && numbers[index - 1] !== line - 1);
      if (!byLine.has(line)) return;
      let inner = [];
      whenChosen(row, () => {
        inner.forEach((node) => node.remove());
        inner = (inner.length ? [] : byLine.get(line)).map((item) =>
          tableRow(columns, { counts: item.counts, text: `    ${address(item.pc)}  ${item.text}` }));
        inner.forEach((node) => node.classList.add("inner"));
        row.after(...inner);
      });
    });
  }

  disassembly() {
    const listing = (_, items) => table([
      ...this.figures(items),
      ["instruction", "code", (item) => `${address(item.pc)}  ${item.text}`],
      ["line", "text quiet", (item) => item.place],
    ], items, (row, item, index) => row.classList.toggle("gap", index > 0 && items[index - 1].pc !== item.pc - 4));
    const note = `The ${count(this.run.hidden)} instructions with the fewest slots are left out of the tables.`;
    const functions = this.folded(groupBy(this.instructions, (item) => item.symbol), (name) => name, listing);
    return this.run.hidden ? [element("p", "", note), ...functions] : functions;
  }

  // A section for each group, the busiest first and open. The others are filled when they are opened.
  folded(groups, nameOf, content) {
    const sections = [...groups].map(([key, items]) => ({ key, items, slots: this.slotsOf(this.added(items)) }));
    return sections.sort((a, b) => b.slots - a.slots).map(({ key, items, slots }, index) => {
      const details = element("details", "", element("summary", "", `${nameOf(key)}: ${percent(slots, this.total)}`));
      const fill = () => details.children.length > 1 || details.append(element("div", "rows", content(key, items)));
      details.ontoggle = fill;
      if (index === 0) details.open = true, fill();
      return details;
    });
  }
}
