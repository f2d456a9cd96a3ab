// Uses a profile as a reader would, and leaves what it saw in the <pre>.
async function visit(page) {
  const find = (selector) => page.querySelector(selector), all = (selector) => [...page.querySelectorAll(selector)];
  const cells = (selector) => all(`${selector} tbody tr`).map((row) => [...row.cells].map((cell) => cell.textContent));
  // Chromium's virtual time stands still during a fetch, which gives the page real time to unpack.
  const until = async (condition) => {
    for (let tries = 0; !condition() && tries < 20000; tries++) await fetch("visitor.js");
  };
  await until(() => page.body.dataset.shown);
  const seen = { headline: find("h1").textContent, slots: cells("#slots"), accesses: cells("#accesses") };
  seen.roofline = [find("#verdict").textContent, cells("#roofline"), all("#roofline circle").length];
  seen.source = cells("#source");
  seen.functions = all("#disassembly summary").map((node) => node.textContent);
  seen.disassembly = cells("#disassembly");
  seen.injected = all("img, i, b").length;

  seen.spans = [find("#span").textContent];
  for (let step = 0; step < 2; step++) find("#zoom-in").click(), seen.spans.push(find("#span").textContent);
  const canvas = find("canvas"), box = canvas.getBoundingClientRect();
  const pixels = new Uint32Array(canvas.getContext("2d").getImageData(64, 70, canvas.width - 64, 76).data.buffer);
  seen.colours = [...new Set(pixels)].map((pixel) => pixel.toString(16));
  seen.pointed = [];
  for (let x = 70; x < box.width; x += 4) {
    canvas.dispatchEvent(new PointerEvent("pointermove", { clientX: box.left + x, clientY: box.top + 80 }));
    seen.pointed.push(find("#pointed").textContent);
  }

  seen.runs = cells("#runs");
  find("#runs tbody tr:last-child").click();
  await until(() => page.body.dataset.shown == seen.runs.length);
  seen.lastTitle = find("#title").textContent;
  document.querySelector("pre").textContent = JSON.stringify(seen);
}
