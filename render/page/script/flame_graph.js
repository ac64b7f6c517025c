// The flame graph's canvas: drawing, selecting, zooming and panning.

const frameHeight = 22;
/** Browsers refuse a canvas much taller than this many frames. */
const deepestDrawn = 300;

/**
 * @typedef {object} FlameStyle
 * @property {(node: FlameNode) => [string, number]} fill A colour's name and its strength, from 0 to 1.
 * @property {(node: FlameNode) => boolean} solid Whether a frame gets the full colour of a regression.
 * @property {(node: FlameNode) => string} label
 * @property {(node: FlameNode) => string} describe
 * @property {boolean[] | null} matches By frame, when there is a search.
 */

class FlameGraph {
  /** @param {FlameTree} tree @param {FlameStyle} style @param {() => void} moved Called when the view changes. */
  constructor(tree, style, moved) {
    this.canvas = /** @type {HTMLCanvasElement} */ (byId('flame'));
    this.tree = tree;
    this.style = style;
    this.moved = moved;
    this.selected = tree.root;
    /** The part of the total weight that is in view. */
    this.view = { start: 0, span: tree.root.value };
    this.listen();
  }

  /** @param {number} start @param {number} span */
  look(start, span) {
    const total = this.tree.root.value;
    span = Math.max(total * 1e-9, Math.min(total, span));
    this.view = { start: Math.max(0, Math.min(total - span, start)), span };
    this.draw();
  }

  /** @param {number} factor @param {number} [at] The place, from 0 to 1, that stays still. */
  zoom(factor, at = 0.5) {
    this.look(this.view.start + this.view.span * at * (1 - 1 / factor), this.view.span / factor);
  }

  /** @param {number} widths */
  pan(widths) {
    this.look(this.view.start + this.view.span * widths, this.view.span);
  }

  /** @param {FlameNode} node */
  focus(node) {
    this.look(node.start, node.value);
  }

  /** @param {FlameNode | null | undefined} node */
  select(node) {
    if (!node) return;
    this.selected = node;
    const { start, span } = this.view;
    const frame = byId('flame-frame');
    frame.scrollTop = Math.min(node.depth * frameHeight, Math.max(frame.scrollTop, (node.depth + 1) * frameHeight - frame.clientHeight));
    this.look(node.start >= start + span || node.start + node.value <= start ? node.start : start, span);
  }

  /** @param {MouseEvent} event */
  nodeAt(event) {
    const at = this.view.start + this.view.span * event.offsetX / this.canvas.clientWidth;
    /** @type {FlameNode | undefined} */
    let node = this.tree.root;
    for (let depth = Math.floor(event.offsetY / frameHeight); node && depth > 0; depth--) {
      node = this.tree.childrenOf(node).find((child) => at < child.start + child.value);
    }
    return node;
  }

  listen() {
    const { canvas, tree } = this;
    /** @type {{x: number, dragged: boolean} | null} */
    let press = null;
    /** @param {FlameNode} node */
    const read = (node) => { byId('flame-readout').textContent = this.style.describe(node); };
    canvas.onpointerdown = (event) => {
      press = { x: event.clientX, dragged: false };
      canvas.setPointerCapture(event.pointerId);
    };
    canvas.onpointermove = (event) => {
      if (!press) {
        read(this.nodeAt(event) ?? this.selected);
      } else if (press.dragged || Math.abs(event.clientX - press.x) > 4) {
        this.pan((press.x - event.clientX) / canvas.clientWidth);
        press = { x: event.clientX, dragged: true };
      }
    };
    canvas.onpointerup = (event) => {
      if (press && !press.dragged) this.select(this.nodeAt(event));
      press = null;
    };
    canvas.onpointercancel = () => { press = null; };
    canvas.onpointerleave = () => read(this.selected);
    canvas.ondblclick = () => this.focus(this.selected);
    canvas.onwheel = (event) => {
      if (!event.ctrlKey && !event.metaKey) return;
      event.preventDefault();
      this.zoom(Math.exp(-event.deltaY / 200), event.offsetX / canvas.clientWidth);
    };
    /** @param {number} step */
    const sibling = (step) => {
      const siblings = this.selected.parent?.children ?? [];
      this.select(siblings[siblings.indexOf(this.selected) + step]);
    };
    bindKeys(canvas, {
      ArrowDown: () => this.select(tree.childrenOf(this.selected)[0]), ArrowUp: () => this.select(this.selected.parent),
      ArrowLeft: () => sibling(-1), ArrowRight: () => sibling(1),
      Enter: () => this.focus(this.selected), Escape: () => this.focus(tree.root),
      '+': () => this.zoom(2), '-': () => this.zoom(0.5),
    });
  }

  /** The nodes that are in view and at least a pixel wide, and their boxes. @param {number} width */
  layout(width) {
    const { start, span } = this.view;
    const boxes = [];
    for (let node, pending = [this.tree.root]; (node = pending.pop());) {
      const left = Math.max(0, (node.start - start) / span * width);
      const right = Math.min(width, (node.start + node.value - start) / span * width);
      if (right - left < 1 || node.depth > deepestDrawn) continue;
      boxes.push({ node, x: left, y: node.depth * frameHeight, w: right - left });
      for (const child of this.tree.childrenOf(node)) pending.push(child);
    }
    return boxes;
  }

  draw() {
    const { canvas, style } = this;
    const width = canvas.clientWidth;
    const boxes = this.layout(width);
    const height = (boxes.reduce((deepest, { node }) => Math.max(deepest, node.depth), 0) + 1) * frameHeight;
    [canvas.width, canvas.height, canvas.style.height] = [width * devicePixelRatio, height * devicePixelRatio, `${height}px`];
    const ctx = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
    const colours = Object.fromEntries(['ink', 'paper', 'dim', 'worse', 'better', 'unsure', 'good', 'other'].map((name) => [name, colourOf(name)]));
    ctx.scale(devicePixelRatio, devicePixelRatio);
    [ctx.font, ctx.textBaseline, ctx.strokeStyle] = [chartFont, 'middle', colours.ink];
    for (const { node, x, y, w } of boxes) {
      const [colour, strength] = style.fill(node);
      const matched = style.matches?.[node.name] ?? false;
      const fade = style.matches && !matched ? 0.4 : 1;
      const solid = style.solid(node) && fade === 1;
      [ctx.fillStyle, ctx.globalAlpha] = solid ? [colours.worse, 1] : [colours[colour], (0.14 + 0.4 * strength) * fade];
      ctx.fillRect(x, y + 0.5, w > 3 ? w - 1 : w, frameHeight - 1);
      [ctx.fillStyle, ctx.globalAlpha] = [solid ? colours.paper : colours.ink, fade];
      if (w > 28) {
        ctx.save();
        ctx.beginPath();
        ctx.rect(x, y, w - 4, frameHeight);
        ctx.clip();
        ctx.fillText(style.label(node).slice(0, w / 3), x + 5, y + frameHeight / 2 + 1);
        ctx.restore();
      }
      if (matched || node === this.selected) {
        [ctx.lineWidth, ctx.globalAlpha] = [node === this.selected ? 2 : 1, 1];
        ctx.strokeRect(x + 1, y + 1.5, Math.max(0, w - 3), frameHeight - 3);
      }
    }
    byId('flame-readout').textContent = style.describe(this.selected);
    this.moved();
  }
}
