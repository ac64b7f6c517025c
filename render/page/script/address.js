// The view, kept in the address as #SECTION?CHOICES, so that it survives a reload, a link and the Back button.

class Address {
  /** @param {ComparisonTable} table @param {WorkloadDetail} detail */
  constructor(table, detail) {
    this.table = table;
    this.detail = detail;
    /** The section in which the reader last did something. */
    this.section = '';
    /** What had the focus before the last jump. @type {HTMLElement | null} */
    this.origin = null;
    addEventListener('popstate', ({ state }) => (state ? this.comeBack() : this.arrive()));
    document.addEventListener('click', (event) => {
      const link = /** @type {Element} */ (event.target).closest('a[href^="#"]');
      if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      this.jump(link.getAttribute('href') ?? '', /** @type {HTMLElement} */ (link));
    });
    for (const section of ['changes', 'detail']) {
      byId(section).addEventListener('chosen', () => {
        this.section = section;
        this.save();
      });
    }
  }

  /** @param {string} hash @returns {[string, URLSearchParams]} */
  static parse(hash) {
    const [section, choices] = hash.slice(1).split('?', 2);
    return [section, new URLSearchParams(choices)];
  }

  text() {
    return `#${this.section}?${new URLSearchParams({ ...this.table.choices(), ...this.detail.choices() })}`;
  }

  save() {
    history.replaceState({}, '', this.text());
  }

  /** Follows a link within the page, which leaves the filters as they are. @param {string} hash @param {HTMLElement} link */
  async jump(hash, link) {
    const [section, choices] = Address.parse(hash);
    this.section = link.closest('section')?.id ?? this.section;
    this.origin = link;
    this.save();
    if (choices.size > 0) await this.detail.restore(choices);
    this.section = section;
    history.pushState({}, '', this.text());
    this.reveal();
  }

  async restore() {
    const [section, choices] = Address.parse(location.hash);
    this.section = section;
    this.table.restore(choices);
    await this.detail.restore(choices);
  }

  /** Shows an address that was typed, shared or reloaded. */
  async arrive() {
    await this.restore();
    this.reveal();
  }

  /** The browser itself scrolls to where the reader was. */
  async comeBack() {
    await this.restore();
    if (this.origin?.closest('section')?.id === this.section) this.origin.focus({ preventScroll: true });
  }

  reveal() {
    const section = document.getElementById(this.section);
    section?.querySelector('h2')?.focus({ preventScroll: true });
    section?.scrollIntoView();
  }
}

/** Tells the address that the reader has chosen something in a section. @param {string} section */
function announceChoice(section) {
  byId(section).dispatchEvent(new Event('chosen'));
}
