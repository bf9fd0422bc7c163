/** Each is drawn in strokes, on a grid of 16. */
const SHAPES = {
  inbox: 'M2 9l1.8-5.5h8.4L14 9v4H2zM2 9h3.5l1 1.8h3l1-1.8H14',
  list: 'M5.5 4H14M5.5 8H14M5.5 12H14M2.3 4h.1M2.3 8h.1M2.3 12h.1',
  plan: 'M1.5 6h4v4h-4zM10.5 2h4v4h-4zM10.5 10h4v4h-4zM5.5 8H8M10.5 4H8v8h2.5',
  clock: 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 4.8V8l2.2 1.4',
  chart: 'M2.5 2.5v11h11M6 10.5v-3M9 10.5v-6M12 10.5v-4',
  plus: 'M8 3v10M3 8h10',
  check: 'M3 8.5l3.3 3.2L13 4.5',
  cross: 'M4 4l8 8M12 4l-8 8',
  alert: 'M8 2.2l6.2 11H1.8zM8 6.5v3M8 11.4v.1',
  question: 'M2 3h12v8H7.5L4.5 13.5V11H2z',
  lock: 'M3.5 7h9v6.5h-9zM5.5 7V5a2.5 2.5 0 0 1 5 0v2',
  diff: 'M3.5 1.8h6l3 3v9.4h-9zM8 5.5v3.6M6.2 7.3h3.6M6.2 11.4h3.6',
  compare: 'M2 3h5v10H2zM9 3h5v10H9z',
  pause: 'M5.5 3.5v9M10.5 3.5v9',
  chevron: 'M6 3.5L10.5 8 6 12.5',
  more: 'M3 8h.1M8 8h.1M13 8h.1',
  out: 'M6.5 3H3v10h10V9.5M9.5 2.5h4v4M13.5 2.5l-6 6',
  device: 'M2 3h12v8H2zM5.5 13.5h5',
  theme: 'M8 2a6 6 0 1 0 0 12A6 6 0 0 0 8 2zM8 2v12M8 5.5L11 3M8 9l5-4.2M8 12.5l6-5',
  ring: 'M8 3a5 5 0 1 0 0 10A5 5 0 0 0 8 3z',
  arc: 'M8 2.5A5.5 5.5 0 1 1 2.5 8',
  dash: 'M4 8h8',
  down: 'M8 3v10M4 9l4 4 4-4',
};

export type IconName = keyof typeof SHAPES;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg className={`icon icon-${name}`} viewBox="0 0 16 16" aria-hidden="true">
      <path d={SHAPES[name]} />
    </svg>
  );
}
