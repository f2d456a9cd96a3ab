// The roofline: instructions a cycle against instructions a byte, both on logarithmic axes.

const ROOF_COLOURS = { issue: "#2f9e6e", unit: "#4c8fd6", memory: "#d9534f" };
const brief = (number) => number.toLocaleString("en-US", { maximumSignificantDigits: 3 });

function shape(tag, attributes, ...children) {
  const node = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  node.append(...children);
  return node;
}

// Whole powers of ten around the values, and the place of a value between `start` and `end`.
function logarithmicAxis(values, start, end) {
  const low = Math.floor(Math.log10(Math.min(...values) / 1.5));
  const high = Math.ceil(Math.log10(Math.max(...values) * 1.5));
  const ticks = Array.from({ length: high - low + 1 }, (_, index) => 10 ** (low + index));
  return [ticks, (value) => start + ((end - start) * (Math.log10(value) - low)) / (high - low)];
}

// Issue and the tightest unit are level roofs. Memory's slopes, since a byte takes it a fixed time.
function rooflineChart({ cycles, slots, roofline: { roofs, bytes } }) {
  const issued = slots.warp_instructions, [left, right, top, bottom] = [60, 620, 12, 262];
  const [issue, unit, memory] = ["issue", "unit", "memory"].map((kind) => roofs.find((roof) => roof.kind === kind));
  const levels = [issue, unit].filter(Boolean).map((roof) => [roof, issued / roof.cycles]);
  const peak = issued / issue.cycles, bandwidth = bytes / memory.cycles;
  const [intensity, rate] = [issued / bytes, issued / cycles];
  const [xTicks, x] = logarithmicAxis([intensity, rate / bandwidth, peak / bandwidth], left, right);
  const [yTicks, y] = logarithmicAxis([rate, peak], bottom, top);
  const line = (x1, y1, x2, y2, stroke, width = 1) => shape("line", { x1, y1, x2, y2, stroke, "stroke-width": width });
  const text = (x, y, anchor, words, fill = "var(--quiet)") =>
    shape("text", { x, y, fill, "text-anchor": anchor }, words);

  const parts = [
    ...xTicks.flatMap((tick) =>
      [line(x(tick), top, x(tick), bottom, "var(--rule)"), text(x(tick), bottom + 16, "middle", brief(tick))]),
    ...yTicks.flatMap((tick) =>
      [line(left, y(tick), right, y(tick), "var(--rule)"), text(left - 6, y(tick) + 4, "end", brief(tick))]),
    text((left + right) / 2, bottom + 34, "middle", "warp instructions for each byte to or from memory"),
    text(left + 6, top + 14, "start", "warp instructions a cycle"),
  ];
  const shown = levels.filter(([, level]) => level <= yTicks.at(-1));
  const highest = Math.min(Math.max(...shown.map(([, level]) => level)), xTicks.at(-1) * bandwidth);
  const lowest = Math.max(yTicks[0], xTicks[0] * bandwidth);
  parts.push(line(x(lowest / bandwidth), y(lowest), x(highest / bandwidth), y(highest), ROOF_COLOURS.memory, 2));
  const keys = [[memory, `${brief(bandwidth)} bytes a cycle`]];
  for (const [roof, level] of shown) {
    parts.push(line(Math.min(x(level / bandwidth), right), y(level), right, y(level), ROOF_COLOURS[roof.kind], 2));
    keys.push([roof, `${brief(level)} a cycle`]);
  }
  keys.forEach(([roof, limit], index) =>
    parts.push(text(right + 16, top + 14 + 20 * index, "start", `${roof.name}: ${limit}`, ROOF_COLOURS[roof.kind])));
  parts.push(
    shape("circle", { cx: x(intensity), cy: y(rate), r: 5, fill: "var(--text)" }),
    text(right + 16, top + 14 + 20 * keys.length, "start", `● this run: ${brief(rate)} a cycle`, "var(--text)"),
  );
  return shape("svg", { viewBox: "0 0 920 304", role: "img", "aria-label": "The run beneath its roofs" }, ...parts);
}

function showRoofline(run) {
  const { verdict, roofs, flops, bytes } = run.roofline, memory = run.traffic;
  find("#verdict").textContent = verdict;
  const hasChart = run.slots.warp_instructions && run.cycles && bytes;
  find("#roofline .chart").replaceChildren(...(hasChart ? [rooflineChart(run)] : []));
  find("#roofline .rows").replaceChildren(table([
    ["roof", "text", (roof) => roof.name],
    ["fewest cycles", "", (roof) => count(Math.round(roof.cycles))],
    ["used", "", (roof) => percent(roof.cycles, run.cycles)],
  ], roofs));
  const facts = [
    `${count(flops)} floating-point operations` + (bytes ? `, ${brief(flops / bytes)} for each byte` : ""),
    `${count(memory.memory_bytes_read)} bytes read and ${count(memory.memory_bytes_written)} written`,
    memory.memory_reads && `a mean latency of ${brief(memory.memory_read_cycles / memory.memory_reads)} cycles`,
    memory.l2_hits + memory.l2_misses && `${percent(memory.l2_hits, memory.l2_hits + memory.l2_misses)} hits in the L2`,
    memory.dram_row_misses && `${percent(memory.dram_row_hits, memory.dram_row_hits + memory.dram_row_misses)} row hits`,
  ];
  find("#traffic").textContent = `${facts.filter(Boolean).join("; ")}.`;
}
