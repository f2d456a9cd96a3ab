// The canvas of warps over time. It draws single cycles where the page has them, and bins elsewhere.

const LABEL_WIDTH = 64, AXIS_HEIGHT = 20, SLOTS_HEIGHT = 44, ROW_GAP = 6, FEWEST_CYCLES = 16;
const WHOLE_WARP = "#2f9e6e", PART_OF_WARP = "#e39b1b";

async function unpack(text, Kind) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("deflate"));
  return new Kind(await new Response(stream).arrayBuffer());
}

async function unpackAll(packed) {
  const arrays = { ...packed };
  for (const [name, value] of Object.entries(packed)) {
    if (typeof value === "string") arrays[name] = await unpack(value, /masks|pcs/.test(name) ? Uint32Array : Uint8Array);
  }
  return arrays;
}

class Timeline {
  constructor(run, causes, instructions, bins, exact) {
    Object.assign(this, run.shape, { causes, bins, exact, core: 0, canvas: find("canvas") });
    this.instructions = new Map(instructions.map((item) => [item.pc, item]));
    this.kinds = Math.max(...causes.map((cause) => cause.number)) + 1;
    this.cycleSlots = this.cores * this.issue_width;
    this.exactEnd = exact ? exact.start + exact.kinds.length / this.cycleSlots : 0;
    this.laneHeight = Math.max(1, Math.min(8, Math.floor(32 / this.threads), Math.floor(768 / this.warps / this.threads)));
    this.rowHeight = this.laneHeight * this.threads + ROW_GAP;
    this.fullMask = 2 ** this.threads - 1;
    this.listen();
    this.show(0, bins.cycles);
  }

  listen() {
    const { canvas } = this, cores = find("#core");
    cores.replaceChildren(...Array.from({ length: this.cores }, (_, core) => element("option", "", core)));
    cores.parentNode.hidden = this.cores === 1;
    cores.onchange = () => (this.core = cores.selectedIndex, this.draw());
    find("#zoom-in").onclick = () => this.zoom(1 / 4);
    find("#zoom-out").onclick = () => this.zoom(4);
    find("#zoom-all").onclick = () => this.show(0, this.bins.cycles);
    window.onresize = () => this.draw();
    canvas.ondblclick = (event) => this.zoom(1 / 4, this.cycleAt(event.offsetX));
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(event.deltaY > 0 ? 1.3 : 1 / 1.3, this.cycleAt(event.offsetX));
    };
    canvas.onkeydown = ({ key }) => {
      if ("+=-".includes(key)) this.zoom(key === "-" ? 2 : 1 / 2);
      if (key === "ArrowLeft" || key === "ArrowRight") this.show(this.first + this.span / (key === "ArrowLeft" ? -4 : 4), this.span);
    };
    canvas.onpointermove = (event) => {
      if (event.buttons) this.show(this.first - (event.movementX * this.span) / this.width, this.span);
      else find("#pointed").textContent = this.describe(event.offsetX, event.offsetY);
    };
  }

  cycleAt(x) {
    return this.first + ((x - LABEL_WIDTH) * this.span) / this.width;
  }

  zoom(factor, centre = this.first + this.span / 2) {
    factor = Math.max(factor, FEWEST_CYCLES / this.span);
    this.show(centre - (centre - this.first) * factor, this.span * factor);
  }

  show(first, span) {
    this.span = Math.max(1, Math.min(span, this.bins.cycles));
    this.first = Math.max(0, Math.min(first, this.bins.cycles - this.span));
    this.draw();
  }

  isExact(from, to) {
    return Boolean(this.exact) && from >= this.exact.start && to <= this.exactEnd;
  }

  // The use of the slots from one cycle to another, and for each warp its issues, lanes and their union.
  sample(from, to) {
    const { bins, exact, warps } = this, slots = new Array(this.kinds).fill(0);
    const rows = Array.from({ length: warps }, () => ({ rate: 0, mask: 0, partial: 0 }));
    if (this.isExact(from, to)) {
      for (let at = (from - exact.start) * this.cycleSlots; at < (to - exact.start) * this.cycleSlots; at++) {
        slots[exact.kinds[at]]++;
        if (exact.kinds[at] || Math.floor(at / this.issue_width) % this.cores !== this.core) continue;
        const row = rows[exact.warps[at]], share = 1 / (to - from);
        row.rate += share;
        row.mask |= exact.masks[at];
        row.partial += exact.masks[at] === this.fullMask ? 0 : share;
      }
      return { slots, rows };
    }
    const first = Math.floor(from / bins.binCycles), end = Math.ceil(to / bins.binCycles);
    for (let bin = first; bin < end; bin++) {
      slots.forEach((_, kind) => (slots[kind] += bins.slots[bin * this.kinds + kind]));
      rows.forEach((row, warp) => {
        const at = (bin * this.cores + this.core) * warps + warp, share = bins.issues[at] / 255 / (end - first);
        row.rate += share;
        row.mask |= bins.masks[at];
        row.partial += bins.lanes[at] > 0.9 * 255 ? 0 : share;
      });
    }
    return { slots, rows };
  }

  draw() {
    const { canvas, first, span } = this, scale = window.devicePixelRatio;
    const top = AXIS_HEIGHT + SLOTS_HEIGHT + ROW_GAP, height = top + this.warps * this.rowHeight;
    canvas.style.height = `${height}px`;
    [canvas.width, canvas.height] = [canvas.clientWidth * scale, height * scale];
    this.width = Math.max(1, canvas.clientWidth - LABEL_WIDTH);
    const pen = canvas.getContext("2d"), style = getComputedStyle(canvas);
    pen.scale(scale, scale);
    pen.fillStyle = style.getPropertyValue("--shade");
    for (let warp = 0; warp < this.warps; warp++) {
      pen.fillRect(LABEL_WIDTH, top + warp * this.rowHeight, this.width, this.rowHeight - ROW_GAP);
    }
    const xOf = (cycle) => LABEL_WIDTH + Math.max(0, Math.round(((cycle - first) * this.width) / span));
    const end = Math.min(Math.ceil(first + span), this.bins.cycles), step = Math.ceil(span / this.width);
    for (let from = Math.floor(first / step) * step; from < end; from += step) {
      const to = Math.min(from + step, end);
      this.drawColumn(pen, xOf(from), xOf(to) - xOf(from), top, this.sample(from, to), step);
    }

    pen.fillStyle = style.getPropertyValue("--quiet");
    pen.font = "11px system-ui, sans-serif";
    pen.textBaseline = "middle";
    pen.fillText("cycle", 0, AXIS_HEIGHT / 2);
    pen.fillText("slots", 0, AXIS_HEIGHT + SLOTS_HEIGHT / 2);
    for (let warp = 0; warp < this.warps; warp += Math.ceil(12 / this.rowHeight)) {
      pen.fillText(`warp ${warp}`, 0, top + (warp + 0.5) * this.rowHeight - ROW_GAP / 2);
    }
    const power = 10 ** Math.floor(Math.log10(Math.max(span / 10, 1)));
    const tick = [1, 2, 5, 10].map((factor) => factor * power).find((size) => span / size <= 10);
    for (let cycle = Math.ceil(first / tick) * tick; cycle < end; cycle += tick) {
      pen.fillRect(xOf(cycle), 4, 1, AXIS_HEIGHT - 4);
      pen.fillText(count(cycle), xOf(cycle) + 4, AXIS_HEIGHT / 2);
    }
    const exactly = this.exact ? ` (exact from ${count(this.exact.start)} to ${count(this.exactEnd)})` : "";
    const binned = this.isExact(Math.floor(first), end) ? "" : `, in bins of ${count(this.bins.binCycles)}${exactly}`;
    find("#span").textContent = `Cycles ${count(Math.floor(first))} to ${count(end)}${binned}`;
  }

  drawColumn(pen, x, width, top, { slots, rows }, cycles) {
    const total = sum(slots, (amount) => amount);
    let y = AXIS_HEIGHT + SLOTS_HEIGHT;
    for (const cause of this.causes) {
      const height = (SLOTS_HEIGHT * slots[cause.number]) / total;
      pen.fillStyle = cause.colour;
      pen.fillRect(x, (y -= height), width, height);
    }
    const gap = this.laneHeight > 3 ? 1 : 0;
    rows.forEach(({ rate, mask, partial }, warp) => {
      pen.fillStyle = partial > rate / 2 ? PART_OF_WARP : WHOLE_WARP;
      // Full strength is a warp's fair share of the slots.
      pen.globalAlpha = Math.min(1, 0.3 + (0.7 * rate * this.warps) / this.issue_width);
      for (let lane = 0; mask && lane < this.threads; lane++) {
        const y = top + warp * this.rowHeight + lane * this.laneHeight;
        if ((mask >>> lane) & 1) pen.fillRect(x, y, width - (width > 5 && cycles === 1), this.laneHeight - gap);
      }
    });
    pen.globalAlpha = 1;
  }

  describe(x, y) {
    const cycle = Math.floor(this.cycleAt(x)), { exact } = this;
    const warp = Math.floor((y - AXIS_HEIGHT - SLOTS_HEIGHT - ROW_GAP) / this.rowHeight);
    if (x < LABEL_WIDTH || cycle >= this.bins.cycles || warp >= this.warps) return "";
    const lanes = (mask) => [...(mask >>> 0).toString(2).padStart(this.threads, "0")].reverse().join("");
    if (!this.isExact(cycle, cycle + 1)) {
      const row = this.sample(cycle, cycle + 1).rows[warp];
      const use = row ? `: warp ${warp} issued in ${percent(row.rate, 1)} of the cycles, on lanes ${lanes(row.mask)}` : "";
      return `around cycle ${count(cycle)}${use}`;
    }
    // The slot that is shown is the one in which the warp under the pointer issues.
    const slot = Math.max(warp, 0) % this.issue_width;
    const at = (cycle - exact.start) * this.cycleSlots + this.core * this.issue_width + slot, pc = exact.pcs[at], item = this.instructions.get(pc);
    const cause = this.causes.find(({ number }) => number === exact.kinds[at]);
    const what = cause.number ? `stalled (${cause.label}) at` : `issued on lanes ${lanes(exact.masks[at])}`;
    const whom = pc ? `warp ${exact.warps[at]} ${what} ${address(pc)}  ${item?.text ?? ""}  ${item?.place ?? ""}` : cause.label;
    return `cycle ${count(cycle)}: ${whom}`;
  }
}
