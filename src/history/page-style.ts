import { html } from './markup.ts';

export const STYLE = html`<style>
:root {
  color-scheme: light dark;
  --text: light-dark(#1c2330, #e3e7ee); --dim: light-dark(#5d6778, #9aa4b5); --line: light-dark(#dfe3ea, #2f3745);
  --page: light-dark(#f6f7f9, #11151c); --card: light-dark(#fff, #1a202a); --alarm: light-dark(#fdf0ef, #33191b);
  --red: light-dark(#c22f2a, #f2706b); --green: light-dark(#1c7c45, #4cc07e); --amber: light-dark(#9a6200, #e8b04a);
  --blue: light-dark(#2f6bd8, #6d9cf2); --teal: light-dark(#0f8f8b, #3fc4bf); --violet: light-dark(#7a45c9, #b18cf0);
}
* { box-sizing: border-box; }
body { margin: 0 auto; max-width: 1240px; padding: 28px 24px 48px; background: var(--page); color: var(--text);
  font: 14px/1.5 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 22px; line-height: 1.35; }
h2 { margin: 0 0 10px; font-size: 15px; }
section { margin-top: 18px; padding: 16px 20px; border: 1px solid var(--line); border-radius: 8px; background: var(--card); }
code { font: 13px ui-monospace, monospace; }
small, dt, th, .dim { color: var(--dim); }
dl { display: flex; flex-wrap: wrap; gap: 6px 32px; margin: 12px 0 0; }
dt { font-size: 12px; }
dd { margin: 0; }
.phase { margin-right: 8px; padding: 1px 10px; border: 1.5px solid; border-radius: 99px; font-size: 14px; vertical-align: 3px; }
.succeeded, .deleted { color: var(--green); }
.failed, .refused, .blocked { color: var(--red); }
.cancelled, .forced, .terminating, .pending { color: var(--amber); }

.alarm { border-color: var(--red); border-left-width: 5px; background: var(--alarm); }
.alarm h2 { color: var(--red); }
.past { border-left: 5px solid var(--amber); }
.causes { margin: 0; padding: 0; list-style: none; }
.causes li + li { margin-top: 8px; }
.causes .causes { margin: 6px 0 0 4px; padding-left: 14px; border-left: 2px solid var(--line); }
.causes b { font-weight: 600; }

.row { display: grid; grid-template-columns: minmax(120px, 36%) 1fr 140px; column-gap: 14px; margin: 0 -8px; padding: 0 8px; line-height: 28px; }
.row.troubled { border-radius: 4px; background: var(--alarm); }
.troubled .label { color: var(--red); font-weight: 600; }
.label, .took { overflow: hidden; text-overflow: ellipsis; white-space: nowrap; }
.track { position: relative; background-image: linear-gradient(90deg, var(--line) 1px, transparent 1px); }
.axis .track { height: 24px; background: none; color: var(--dim); font-size: 12px; }
.axis span { position: absolute; white-space: nowrap; transform: translateX(-50%); }
.track i { position: absolute; top: 7px; min-width: 3px; height: 14px; border-radius: 3px; }
i.wave { background: var(--blue); }
i.cloud { background: var(--teal); }
i.other { background: #8a94a6; }
i.wait { border: 1.5px dashed var(--violet); }
i.blocker { background: repeating-linear-gradient(135deg, var(--red) 0 5px, #f3a9a5 5px 8px); }
.gantt i.retry { top: 4px; z-index: 1; width: 3px; height: 20px; border-radius: 1px; background: #f0a020; }
.gantt i.decision { top: 9px; width: 10px; height: 10px; margin-left: -5px; border-radius: 1px; background: var(--violet); rotate: 45deg; }
.legend { display: flex; flex-wrap: wrap; gap: 4px 22px; margin: 12px 0 0; color: var(--dim); font-size: 12px; }
.legend span { display: flex; gap: 7px; align-items: center; }
.legend i { width: 20px; height: 11px; border-radius: 3px; }

table { width: 100%; border-collapse: collapse; }
th { font-size: 12px; font-weight: 500; text-align: left; white-space: nowrap; }
th, td { padding: 4px 16px 4px 0; border-bottom: 1px solid var(--line); vertical-align: top; }
tr:last-child td { border: 0; }
.tight { width: 1%; white-space: nowrap; font-variant-numeric: tabular-nums; }
tr.blocker { background: var(--alarm); }
tr.blocker .kind { color: var(--red); }
tr.retry .kind { color: var(--amber); }
tr.decision .kind, tr.wait .kind { color: var(--violet); }
.tally { display: flex; gap: 20px; margin: 0 0 8px; font-weight: 600; }
table + table { margin-top: 14px; }
@media (max-width: 700px) { .row { grid-template-columns: 40% 1fr 56px; } .axis span:nth-child(even) { display: none; } }
</style>`;
