const CHARTS = `
:root {
  color-scheme: light dark;
  --page: #f5f6f8; --card: #ffffff; --text: #1b2230; --muted: #5b6576; --rule: #e1e5eb;
  --with: #0a7d6b; --without: #8791a1; --prune: #c2570c; --fold: #7a45c9; --cold: #3b73d9; --loss: #c22f3d;
}
@media (prefers-color-scheme: dark) {
  :root {
    --page: #0f1319; --card: #181e27; --text: #e6eaf0; --muted: #9aa5b5; --rule: #2a3340;
    --with: #3ccfb4; --without: #8791a1; --prune: #f5a353; --fold: #c3a0ff; --cold: #6fa1f7; --loss: #ff7f89;
  }
}
svg text { fill: var(--muted); font-size: 11.5px; }
svg .grid { stroke: var(--rule); }
svg .without, svg .with { fill: none; stroke-width: 2; stroke-linejoin: round; }
svg .without { stroke: var(--without); }
svg .with { stroke: var(--with); }
svg .between { fill: var(--with); opacity: 0.12; }
svg .prune, svg .fold, svg .compaction { stroke: var(--card); stroke-width: 0.75; }
svg .prune { fill: var(--prune); }
svg .fold { fill: var(--fold); }
svg .compaction { fill: var(--loss); }
svg .cold { stroke: var(--cold); stroke-dasharray: 3 4; opacity: 0.6; }
`;

export const PICTURE_STYLE = `${CHARTS}
svg text { font: 13px system-ui, sans-serif; }
svg .card { fill: var(--card); stroke: var(--rule); }
svg .value { fill: var(--text); font-size: 25px; font-weight: 650; }
svg .caption { fill: var(--text); font-size: 15px; font-weight: 600; }
`;

export const PAGE_STYLE = `${CHARTS}
* { box-sizing: border-box; }
body {
  max-width: 72rem; margin: 0 auto; padding: 2.5rem 1rem; background: var(--page); color: var(--text);
  font: 15px/1.5 system-ui, sans-serif; font-variant-numeric: tabular-nums;
}
h1, h2, p, dl, dd, figure { margin: 0; overflow-wrap: anywhere; }
h1 { font-size: 1.8rem; line-height: 1.25; margin: 0.1rem 0 0.4rem; }
h2 { font-size: 1.2rem; }
p, dt, dd, th, .legend { color: var(--muted); }
a { color: inherit; text-decoration-color: var(--without); }
code { font: 0.9em ui-monospace, monospace; }
footer { font-size: 0.85rem; }

section, .cards > div { background: var(--card); border: 1px solid var(--rule); border-radius: 10px; }
section { margin-bottom: 1rem; padding: 1.25rem 1.5rem; }
.cards { display: grid; grid-template-columns: repeat(auto-fit, minmax(10rem, 1fr)); gap: 1rem; margin: 1.5rem 0 1rem; }
.cards > div { padding: 1rem; }
.value { font-size: 2rem; font-weight: 650; line-height: 1.3; color: var(--text); }
.gain { color: var(--with); }
.loss { color: var(--loss); }
.pair { display: grid; grid-template-columns: repeat(auto-fit, minmax(min(22rem, 100%), 1fr)); gap: 0 2.5rem; }

figcaption { font-weight: 600; margin: 0.5rem 0; }
svg { display: block; width: 100%; }
.legend { display: flex; flex-wrap: wrap; gap: 0.25rem 1.5rem; margin: 0.5rem 0 0; padding: 0; font-size: 0.85rem; }
.legend li { display: flex; align-items: center; gap: 0.5rem; }
.legend svg { width: 18px; }

.table { overflow-x: auto; margin-top: 1.25rem; }
table { width: 100%; border-collapse: collapse; font-size: 0.9rem; }
th, td { padding: 0.35rem 0 0.35rem 1rem; text-align: right; vertical-align: top; white-space: nowrap; }
th { font-weight: 500; vertical-align: bottom; white-space: normal; }
td { border-top: 1px solid var(--rule); }
th:first-child, td:first-child { padding-left: 0; text-align: left; }
.figures td:first-child { min-width: 6.5rem; white-space: normal; overflow-wrap: anywhere; }
.calls { margin: 0 0 1rem 1rem; }
.calls :is(th, td):not(:last-child) { text-align: left; }
.calls td:nth-child(even) { min-width: 12rem; white-space: normal; overflow-wrap: anywhere; }
section > details { margin-top: 1.25rem; }
section > details > summary { font-weight: 600; }
details details { margin-left: 1rem; border-top: 1px solid var(--rule); }
summary { padding: 0.45rem 0; cursor: pointer; }
@media (max-width: 30rem) { section, .cards > div { padding: 0.75rem; } }
`;
