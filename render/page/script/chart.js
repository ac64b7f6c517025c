// A workload's plots, apart from the flame graph, are values against named slots, drawn here on uPlot.

/**
 * @typedef {object} Mark
 * @property {number} slot May be fractional, to spread marks out.
 * @property {number} value
 * @property {Look} look
 * @property {() => string} describe Its original value and unit.
 *
 * @typedef {object} Chart
 * @property {string} title
 * @property {number} slots
 * @property {(slot: number) => string} name
 * @property {number} [pitch] The height of a slot, when slots run down the side and values across.
 * @property {[number, number]} range
 * @property {(value: number) => string} tick
 * @property {Mark[]} marks In the order of their slots.
 * @property {{values: Maybe[], tone: string, dash: number[]}[]} [lines]
 * @property {[Look, string][]} [key]
 * @property {string} hint
 */

const chartFont = '12px system-ui, sans-serif';
const letterWidth = 6.8;

/** The outline of each sign, around the origin; the others are circles. @type {Record<string, number[][]>} */
const outlines = {
  '▲': [[0, -1.2], [1.15, 0.9], [-1.15, 0.9]],
  '▼': [[0, 1.2], [1.15, -0.9], [-1.15, -0.9]],
  '◀': [[-1.2, 0], [0.9, 1.15], [0.9, -1.15]],
  '▶': [[1.2, 0], [-0.9, 1.15], [-0.9, -1.15]],
  '■': [[-0.85, -0.85], [0.85, -0.85], [0.85, 0.85], [-0.85, 0.85]],
  '◇': [[0, -1.3], [1.3, 0], [0, 1.3], [-1.3, 0]],
};

/** @type {Map<Element, uPlot>} */
const plots = new Map();

/** Shows a chart, or the sentence that says why there is none. @param {HTMLElement} host @param {Chart | string} chart */
function showChart(host, chart) {
  /** @type {uPlot | undefined} */
  let plot;
  keepPainted(host, () => {
    const { min, max } = plot?.scales.x ?? {};
    plots.get(host)?.destroy();
    plots.delete(host);
    if (typeof chart === 'string') {
      host.replaceChildren(sentence(chart));
      return;
    }
    const stage = element('div', { tabindex: '0', role: 'application', 'aria-label': `${chart.title}. Arrow keys read each point.` });
    const readout = element('span', { class: 'readout hint', role: 'status' }, 'Point at a mark, or tap it, to read it.');
    const key = (chart.key ?? []).map(([look, text]) => element('span', { 'data-tone': look.tone }, `${look.sign} ${text}`));
    host.replaceChildren(stage, element('div', { class: 'key' }, ...key, readout), sentence(chart.hint));
    const data = [Array.from({ length: chart.slots }, (_, i) => i), ...(chart.lines?.map((line) => line.values) ?? [Array(chart.slots).fill(null)])];
    plot = new uPlot(chartOptions(chart, host.clientWidth), /** @type {uPlot.AlignedData} */ (data), stage);
    // A new theme or width keeps the zoom.
    if (min !== undefined && max !== undefined) plot.setScale('x', { min: min + 0.5, max: max - 0.5 });
    plots.set(host, plot);
    readChart(plot, chart, stage, readout);
  });
}

/** @param {Chart} chart @param {number} width @returns {uPlot.Options} */
function chartOptions(chart, width) {
  const { pitch, slots } = chart;
  const sideways = pitch !== undefined;
  const [ink, rule] = [colourOf('dim'), colourOf('rule')];
  const axis = { stroke: ink, font: chartFont, ticks: { show: false }, grid: { stroke: rule, width: 1 } };
  const longest = Math.min(14, Math.max(...Array.from({ length: Math.min(slots, 60) }, (_, i) => chart.name(i).length)));
  const height = sideways ? Math.min(slots * pitch + 40, 3000) : 240;
  /** @param {string} name @param {number} length */
  const label = (name, length) => name.split('\n').map((line) => shorten(line, length)).join('\n');
  return {
    width,
    height,
    padding: [8, 28, 0, 0],
    legend: { show: false },
    cursor: { x: false, y: false, points: { show: false } },
    scales: {
      x: { time: false, ori: sideways ? 1 : 0, dir: sideways ? -1 : 1, range: (_, low, high) => [Math.round(low) - 0.5, Math.round(high - 0.01) + 0.5] },
      y: { ori: sideways ? 0 : 1, range: () => chart.range },
    },
    axes: [{
      ...axis, side: sideways ? 3 : 2, grid: { show: false }, lineGap: 1.1,
      size: (_, labels) => (sideways ? 18 + letterWidth * Math.max(4, ...(labels ?? []).flatMap((text) => text.split('\n')).map((line) => line.length)) : 30),
      splits: (_, __, low, high) => {
        const room = sideways ? height / 40 : (width - 100) / (longest * letterWidth + 8);
        const step = Math.max(1, Math.ceil((high - low) / room));
        return Array.from({ length: Math.ceil((high - low) / step) }, (_, i) => Math.ceil(low) + i * step).filter((slot) => slot < slots);
      },
      values: (_, splits) => splits.map((slot) => label(chart.name(slot), sideways ? Math.floor(width * 0.3 / letterWidth) : longest)),
    }, {
      ...axis, side: sideways ? 2 : 3, size: sideways ? 30 : 72, space: sideways ? 80 : 36,
      // Round values can be too few on a phone to give a scale.
      ...(sideways && width < 480 && { splits: (_, __, low, high) => [0.1, 0.5, 0.9].map((share) => low + share * (high - low)) }),
      values: (_, splits) => splits.map(chart.tick).map((text, i, all) => (text === all[i - 1] ? '' : text)),
    }],
    series: [{}, ...(chart.lines?.map((line) => ({
      stroke: colourOf(line.tone), width: 1.5, dash: line.dash.map((n) => n * devicePixelRatio), points: { show: false },
    })) ?? [{}])],
    hooks: { draw: [(plot) => drawMarks(plot, chart)] },
  };
}

/** A point's place in the plotting area, in CSS pixels. @param {uPlot} plot @param {Chart} chart @param {number} slot @param {number} value */
function positionOf(plot, chart, slot, value) {
  const [along, across] = [plot.valToPos(slot, 'x'), plot.valToPos(value, 'y')];
  return chart.pitch ? [across, along] : [along, across];
}

/** @param {uPlot} plot @param {Chart} chart */
function drawMarks(plot, chart) {
  const { ctx, bbox } = plot;
  const { min: first = 0, max: last = 0 } = plot.scales.x;
  const size = 4.2;
  const colours = Object.fromEntries(distinct(chart.marks.map(({ look }) => look.tone)).map((tone) => [tone, colourOf(tone)]));
  ctx.save();
  ctx.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, bbox.left, bbox.top);
  ctx.setLineDash([]);
  ctx.lineWidth = 1.5;
  for (const { slot, value, look } of chart.marks) {
    if (slot < first || slot > last) continue;
    const [x, y] = positionOf(plot, chart, slot, value);
    ctx.strokeStyle = ctx.fillStyle = colours[look.tone];
    ctx.beginPath();
    if (look.sign in outlines) outlines[look.sign].forEach(([dx, dy]) => ctx.lineTo(x + dx * size, y + dy * size));
    else ctx.arc(x, y, size * 0.8, 0, 2 * Math.PI);
    ctx.closePath();
    if ('◇○'.includes(look.sign)) ctx.stroke();
    else ctx.fill();
  }
  ctx.restore();
}

/** Lets a pointer or the keyboard read each mark. @param {uPlot} plot @param {Chart} chart @param {HTMLElement} stage @param {HTMLElement} readout */
function readChart(plot, chart, stage, readout) {
  const { marks } = chart;
  const ring = plot.over.appendChild(element('span', { class: 'ring', hidden: '' }));
  let current = -1;
  /** @param {number} index */
  const read = (index) => {
    current = Math.max(0, Math.min(marks.length - 1, index));
    const [x, y] = positionOf(plot, chart, marks[current].slot, marks[current].value);
    ring.style.translate = `${x}px ${y}px`;
    ring.hidden = y < -8 || y > plot.over.clientHeight + 8;
    readout.textContent = marks[current].describe();
    readout.classList.remove('hint');
  };
  /** @param {PointerEvent} event */
  const point = (event) => {
    const box = plot.over.getBoundingClientRect();
    let [nearest, least] = [0, Infinity];
    marks.forEach(({ slot, value }, i) => {
      const [x, y] = positionOf(plot, chart, slot, value);
      const distance = Math.hypot(x + box.left - event.clientX, y + box.top - event.clientY);
      if (distance < least) [nearest, least] = [i, distance];
    });
    read(nearest);
  };
  /** @param {number} factor */
  const zoom = (factor) => {
    const { min = 0, max = 0 } = plot.scales.x;
    const [middle, reach] = [marks[Math.max(0, current)].slot, Math.max(1, (max - min) * factor / 2)];
    plot.setScale('x', { min: Math.max(0, middle - reach), max: Math.min(chart.slots - 1, middle + reach) });
  };
  /** @type {Record<string, () => void>} */
  const keys = {
    ArrowDown: () => read(current + 1), ArrowRight: () => read(current + 1),
    ArrowUp: () => read(current - 1), ArrowLeft: () => read(current - 1),
    Home: () => read(0), End: () => read(marks.length - 1),
    '+': () => zoom(0.5), '-': () => zoom(2), Escape: () => zoom(Infinity),
  };
  plot.over.onpointermove = plot.over.onpointerdown = point;
  plot.hooks.setScale = [() => { ring.hidden = true; }];
  bindKeys(stage, keys);
}
