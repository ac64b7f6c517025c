// Choosing a flame graph, and how it is coloured and labelled.

/**
 * @typedef {object} FlameView
 * @property {string} title
 * @property {Profile} shown
 * @property {Profile} [other]
 * @property {boolean} [older] The side that is shown is the baseline.
 */

/** @type {Record<string, string>} */
const colourKeys = {
  change: '▲ red costs more on the candidate, ▼ blue costs less; the stronger the colour, the more of the whole difference.',
  owner: '◆ blue is your code and grey is Julia or a dependency; amber is the runtime, named in brackets.',
  file: 'Frames from the same file have the same colour.',
  self: 'The stronger the red, the more a frame costs apart from what it calls.',
};

class FlameControls {
  /** @param {Index} index */
  constructor(index) {
    this.index = index;
    /** @type {Profile[]} */
    this.profiles = [];
    /** @type {Culprit[]} */
    this.culprits = [];
    /** @type {FlameView[]} */
    this.views = [];
    /** @type {Pair | undefined} */
    this.pair = undefined;
    /** @type {FlameGraph | undefined} */
    this.graph = undefined;
    this.found = '';
    /** What must follow a change of each control. @type {Record<string, () => void>} */
    this.updates = {
      'flame-kind': () => this.offerViews(), 'flame-side': () => this.build(),
      'flame-colour': () => this.restyle(), 'flame-label': () => this.restyle(), 'flame-search': () => this.restyle(),
    };
    for (const [id, update] of Object.entries(this.updates)) {
      byId(id).oninput = () => {
        update();
        announceChoice('detail');
      };
    }
    /** @type {Record<string, (graph: FlameGraph) => void>} */
    const buttons = {
      in: (g) => g.zoom(2), out: (g) => g.zoom(0.5), left: (g) => g.pan(-0.4), right: (g) => g.pan(0.4),
      focus: (g) => g.focus(g.selected), fit: (g) => g.focus(g.tree.root),
    };
    for (const [name, act] of Object.entries(buttons)) byId(`flame-${name}`).onclick = () => this.graph && act(this.graph);
  }

  choices() {
    return this.profiles.length === 0 ? {} : valuesOf(Object.keys(this.updates).filter((id) => control(id).value));
  }

  /** @param {URLSearchParams} choices */
  restore(choices) {
    for (const [id, update] of Object.entries(this.updates)) {
      if (this.profiles.length === 0 || !choices.has(id) || choices.get(id) === control(id).value) continue;
      setControl(id, choices.get(id));
      update();
    }
  }

  /** Drops the chosen side, which otherwise stays from one workload to the next. */
  forget() {
    byId('flame-side').replaceChildren();
  }

  /** @param {Profile[]} profiles @param {Culprit[]} culprits @param {Pair} pair The comparison to offer first. */
  load(profiles, culprits, pair) {
    [this.profiles, this.culprits, this.pair, this.graph] = [profiles, culprits, pair, undefined];
    byId('no-flame').hidden = profiles.length > 0;
    byId('flame-view').hidden = profiles.length === 0;
    control('flame-search').value = '';
    painters.delete(byId('flame'));
    offer('flame-kind', distinct(profiles.map((p) => p.kind))
      .map((kind) => [kind, kind === 'cpu' ? 'CPU time' : kind === 'wall' ? 'wall time' : kind]));
  }

  /** Shows a profile of memory or of time, or else what there is. @param {boolean} memory */
  show(memory) {
    if (this.profiles.length === 0) return;
    const { kind } = this.profiles.find((p) => (p.kind === 'allocations') === memory) ?? this.profiles[0];
    if (this.graph && kind === control('flame-kind').value) return;
    control('flame-kind').value = kind;
    this.offerViews();
  }

  offerViews() {
    const profiles = this.profiles.filter((p) => p.kind === control('flame-kind').value);
    const pairs = distinct([...this.pair ? [this.pair] : [], ...this.index.pairs]);
    /** @type {FlameView[]} */
    const views = pairs.flatMap((pair) => pair.sides.filter((side) => side.role !== 'candidate').flatMap((side) => {
      const [before, after] = [side.label, pair.candidate].map((label) => profiles.find((p) => p.target === label));
      return before && after ? [
        { title: `difference: ${before.target} → ${after.target}`, shown: after, other: before },
        { title: `difference: ${before.target} → ${after.target}, at the baseline's widths`, shown: before, other: after, older: true },
      ] : [];
    }));
    views.push(...profiles.toReversed().map((shown) => ({ title: shown.target, shown })));
    this.views = views.filter((view, i) => views.findIndex(({ title }) => title === view.title) === i);
    offer('flame-side', this.views.map(({ title }) => [title, title]));
    this.build();
  }

  view() {
    return this.views.find(({ title }) => title === control('flame-side').value) ?? this.views[0];
  }

  build() {
    const { shown, other, older } = this.view();
    const compared = Boolean(byId('flame-colour').querySelector('[value=change]'));
    offer('flame-colour', [...other ? [['change', 'change']] : [], ['owner', 'whose code'], ['file', 'file'], ['self', 'own cost']]);
    if (other && !compared) control('flame-colour').value = 'change';
    const candidate = older ? other : shown;
    const culprits = this.culprits.filter((c) => c.target === candidate?.target && c.memory === (shown.kind === 'allocations'));
    const tree = new FlameTree(shown, other, culprits);
    const graph = new FlameGraph(tree, this.styleOf(tree), () => {
      const { start, span } = graph.view;
      const total = tree.root.value;
      byId('flame-status').textContent = (span < total ? `Showing ${formatShare(start / total)} to ${formatShare((start + span) / total)}. ` : '') + this.found;
    });
    this.graph = graph;
    keepPainted(byId('flame'), () => graph.draw());
    graph.select(tree.firstBlamed());
  }

  restyle() {
    if (!this.graph) return;
    this.graph.style = this.styleOf(this.graph.tree);
    this.graph.draw();
  }

  /** @param {FlameTree} tree @returns {FlameStyle} */
  styleOf(tree) {
    const { shown, other, older } = this.view();
    const [mode, labels, text] = ['colour', 'label', 'search'].map((name) => control(`flame-${name}`).value);
    const total = tree.root.value;
    /** @param {number} value */
    const amount = (value) => formatValue(value, shown.kind === 'allocations' ? 'B' : 'ns');
    /** @param {FlameNode} node */
    const gain = (node) => (node.value - node.other) * (older ? -1 : 1);
    // Differences under 2% of the whole are within the noise of sampling.
    /** @param {FlameNode} node */
    const moved = (node) => Math.abs(gain(node)) > 0.02 * total;
    // Beside a blamed frame, all the others are pale.
    const strongest = tree.blame.some((rank) => rank >= 0) ? 0.3 : 1;
    /** @param {FlameNode} node */
    const part = (node) => strongest * Math.min(1, Math.abs(gain(node) / gain(tree.root)));
    /** @type {Record<string, FlameStyle['fill']>} */
    const fills = {
      change: (node) => (moved(node) ? [gain(node) > 0 ? 'worse' : 'better', part(node)] : ['dim', 0.25]),
      owner: ({ frame }) => (frame.activity ? ['unsure', 0.8] : frame.own ? ['better', 0.5] : ['dim', 0.25]),
      file: ({ frame }) => {
        const hash = [...frame.file].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 9973, 0);
        return [['better', 'good', 'unsure', 'other', 'worse'][hash % 5], 0.2 + (hash % 3) * 0.3];
      },
      self: (node) => (tree.selfOf(node) > 0.002 * total ? ['worse', Math.sqrt(tree.selfOf(node) / total)] : ['dim', 0.25]),
    };
    const found = text.trim() ? tree.search(text.trim()) : null;
    this.found = !found ? '' : found.weight > 0 ? `Matching frames hold ${amount(found.weight)}, ${formatShare(found.weight / total)} of the whole.` : 'No frame matches.';
    byId('flame-key').textContent = `${strongest < 1 ? '★ marks a blamed function. ' : ''}${colourKeys[mode]} `
      + `Widths are for one evaluation on ${shown.target}, from ${counted(shown.samples, 'sample')}. Select a frame and zoom to it.${tree.depth > deepestDrawn ? ` Frames deeper than ${deepestDrawn} are not drawn.` : ''}`;
    return {
      matches: found?.matches ?? null,
      fill: fills[mode],
      solid: (node) => mode === 'change' && tree.blame[node.name] >= 0,
      label: (node) => {
        const { frame } = node;
        const sign = tree.blame[node.name] >= 0 ? '★ '
          : mode === 'change' && moved(node) ? (gain(node) > 0 ? '▲ ' : '▼ ') : mode === 'owner' && frame.own ? '◆ ' : '';
        const detail = labels === 'place' ? placeOf(frame) : labels === 'value' ? amount(node.value) : '';
        return `${sign}${frame.activity ? `[${frame.activity}] ` : ''}${frame.function}  ${detail}`;
      },
      describe: (node) => {
        const [before, after] = older ? [node.value, node.other] : [node.other, node.value];
        const cost = other ? `${amount(before)} → ${amount(after)} (${after < before ? '−' : '+'}${amount(Math.abs(after - before))})` : amount(node.value);
        return `${shorten(node.frame.function, 200)}${node.frame.file ? ` at ${placeOf(node.frame)}` : ''}: ${cost}, `
          + `${formatShare(node.value / total)} of the whole, ${amount(tree.selfOf(node))} in itself`;
      },
    };
  }
}
