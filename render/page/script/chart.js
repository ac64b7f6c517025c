// Every plot but the flame graph is values against named slots, drawn here on uPlot.

/**
 * @typedef {object} Mark
 * @property {number} slot May be fractional, to spread marks out.
 * @property {number} value
 * @property {[number, number]} [span] An interval.
 * @property {Look} look
 * @property {() => string} describe Its original value and unit.
 * @property {() => void} [open]
 *
 * @typedef {object} Chart
 * @property {string} title
 * @property {number} slots
 * @property {(slot: number) => string} name
 * @property {boolean} [sideways] Slots run down the side and values across.
 * @property {number} [pitch] The height of a slot, when sideways.
 * @property {[number, number]} range
 * @property {(value: number) => string} tick
 * @property {(low: number, high: number, pixels: number) => number[]} [ticks]
 * @property {number} [rule] A value to draw a line at.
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
  '■': [[-0.85, -0.85], [0.85, -0.85], [0.85, 0.85], [-0.85, 0.85]],
  '◇': [[0, -1.3], [1.3, 0], [0, 1.3], [-1.3, 0]],
};

/** @type {Map<Element, uPlot>} */
const plots = new Map();

/** Shows a chart, or the sentence that says why there is none. @param {HTMLElement} host @param {Chart | string} chart */
function showChart(host, chart) {
  keepPainted(host, () => {
    plots.get(host)?.destroy();
    plots.delete(host);
    if (typeof chart === 'string') {
      host.replaceChildren(sentence(chart));
      return;
    }
    const stage = element('div', { tabindex: '0', role: 'application', 'aria-label': `${chart.title}. Arrow keys read each point.` });
    const readout = element('span', { class: 'readout hint', role: 'status' }, 'Point at a mark to read it.');
    const key = (chart.key ?? []).map(([look, text]) => element('span', { 'data-tone': look.tone }, `${look.sign} ${text}`));
    host.replaceChildren(stage, element('div', { class: 'key' }, ...key, readout), sentence(chart.hint));
    const data = [Array.from({ length: chart.slots }, (_, i) => i), ...(chart.lines?.map((line) => line.values) ?? [Array(chart.slots).fill(null)])];
    const plot = new uPlot(chartOptions(chart, host.clientWidth), /** @type {uPlot.AlignedData} */ (data), stage);
    plots.set(host, plot);
    readChart(plot, chart, stage, readout);
  });
}

/** @param {Chart} chart @param {number} width @returns {uPlot.Options} */
function chartOptions(chart, width) {
  const { sideways, slots, ticks } = chart;
  const [ink, rule] = [colourOf('dim'), colourOf('rule')];
  const axis = { stroke: ink, font: chartFont, ticks: { show: false }, grid: { stroke: rule, width: 1 } };
  const longest = Math.min(14, Math.max(...Array.from({ length: Math.min(slots, 60) }, (_, i) => chart.name(i).length)));
  const height = !sideways ? 240 : Math.min(slots * (chart.pitch ?? 19) + 50, slots > 40 && !chart.pitch ? 420 : 2000);
  /** Rows are named only if all can be, since a name would seem to label its neighbours too. @param {number} rows */
  const named = (rows) => rows * 14 <= height - 38;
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
      ...axis, side: sideways ? 3 : 2, grid: { show: false },
      size: (_, labels) => (sideways ? 18 + letterWidth * Math.max(4, ...(labels ?? []).map((label) => label.length)) : 30),
      splits: (_, __, low, high) => {
        const room = !sideways ? (width - 100) / (longest * letterWidth + 8) : named(high - low) ? high - low : 6;
        const step = Math.max(1, Math.ceil((high - low) / room));
        return Array.from({ length: Math.ceil((high - low) / step) }, (_, i) => Math.ceil(low) + i * step).filter((slot) => slot < slots);
      },
      values: ({ scales: { x: { min = 0, max = 0 } } }, splits) => splits.map((slot) => (!sideways ? shorten(chart.name(slot), longest)
        : named(max - min) ? shorten(chart.name(slot), Math.floor(width * 0.38 / letterWidth)) : `row ${wholeNumber.format(slot + 1)}`)),
    }, {
      ...axis, side: sideways ? 2 : 3, size: sideways ? 30 : 72, space: sideways ? 80 : 36,
      ...(ticks && { splits: (plot, _, low, high) => ticks(low, high, plot.bbox.width / devicePixelRatio) }),
      values: (_, splits) => splits.map(chart.tick).map((text, i, all) => (text === all[i - 1] ? '' : text)),
    }],
    series: [{}, ...(chart.lines?.map((line) => ({
      stroke: colourOf(line.tone), width: 1.5, dash: line.dash.map((n) => n * devicePixelRatio), points: { show: false },
    })) ?? [{}])],
    hooks: { draw: [(plot) => drawMarks(plot, chart, ink)] },
  };
}

/** A point's place in the plotting area, in CSS pixels. @param {uPlot} plot @param {Chart} chart @param {number} slot @param {number} value */
function positionOf(plot, chart, slot, value) {
  const [along, across] = [plot.valToPos(slot, 'x'), plot.valToPos(value, 'y')];
  return chart.sideways ? [across, along] : [along, across];
}

/** @param {uPlot} plot @param {Chart} chart @param {string} ink */
function drawMarks(plot, chart, ink) {
  const { ctx, bbox } = plot;
  const { min: first = 0, max: last = 0 } = plot.scales.x;
  const crowded = last - first > 80;
  const size = crowded ? 2.2 : 4.2;
  /** @param {Path2D} path @param {number[]} from @param {number[]} to */
  const segment = (path, from, to) => {
    path.moveTo(from[0], from[1]);
    path.lineTo(to[0], to[1]);
  };
  /** @type {Map<string, {look: Look, spans: Path2D, signs: Path2D}>} */
  const layers = new Map();
  let drawn = '';
  for (const { slot, value, span, look } of chart.marks) {
    if (slot < first || slot > last) continue;
    const [x, y] = positionOf(plot, chart, slot, value);
    const name = look.sign + look.tone;
    // Of thousands of marks, many fall on the same pixel.
    const pixel = `${name}${Math.round(x)},${Math.round(y)}`;
    if (pixel === drawn) continue;
    drawn = pixel;
    const layer = layers.get(name) ?? { look, spans: new Path2D(), signs: new Path2D() };
    layers.set(name, layer);
    if (span) segment(layer.spans, positionOf(plot, chart, slot, span[0]), positionOf(plot, chart, slot, span[1]));
    const outline = outlines[look.sign];
    if (outline) {
      outline.forEach(([dx, dy], i) => layer.signs[i ? 'lineTo' : 'moveTo'](x + dx * size, y + dy * size));
      layer.signs.closePath();
    } else {
      layer.signs.moveTo(x + size * 0.8, y);
      layer.signs.arc(x, y, size * 0.8, 0, 2 * Math.PI);
    }
  }
  ctx.save();
  ctx.beginPath();
  ctx.rect(bbox.left, 0, bbox.width, bbox.top + bbox.height + 6);
  ctx.clip();
  ctx.setTransform(devicePixelRatio, 0, 0, devicePixelRatio, bbox.left, bbox.top);
  ctx.setLineDash([]);
  if (chart.rule !== undefined) {
    const rule = new Path2D();
    segment(rule, positionOf(plot, chart, first, chart.rule), positionOf(plot, chart, last, chart.rule));
    [ctx.strokeStyle, ctx.lineWidth] = [ink, 1];
    ctx.stroke(rule);
  }
  for (const { look, spans, signs } of [...layers.values()].sort((a, b) => Number(b.look.tone === 'dim') - Number(a.look.tone === 'dim'))) {
    ctx.strokeStyle = ctx.fillStyle = colourOf(look.tone);
    [ctx.lineWidth, ctx.globalAlpha] = crowded ? [1, 0.4] : [1.5, 1];
    ctx.stroke(spans);
    ctx.globalAlpha = 1;
    if ('◇○'.includes(look.sign)) ctx.stroke(signs);
    else ctx.fill(signs);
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
      const distance = ((x + box.left - event.clientX) * (chart.sideways ? 0.05 : 1)) ** 2 + (y + box.top - event.clientY) ** 2;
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
    Enter: () => marks[current]?.open?.(),
    '+': () => zoom(0.5), '-': () => zoom(2), Escape: () => zoom(Infinity),
  };
  plot.over.onpointermove = plot.over.onpointerdown = point;
  plot.hooks.setScale = [() => { ring.hidden = true; }];
  bindKeys(stage, keys);
}
