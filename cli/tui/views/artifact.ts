import type { Artifact } from '../../../engine/model/index.ts';
import { diffLines } from '../../tasks/draw.ts';
import { wrapLines } from '../../terminal/layout.ts';
import { titled } from '../parts/chrome.ts';
import { remembered, Scroller } from '../parts/scroller.ts';
import { hint, type View } from '../parts/view.ts';

export function artifactView({ id, kind, path }: Pick<Artifact, 'id' | 'kind' | 'path'>): View {
  let content: string | undefined;
  const scroller = new Scroller();
  const linesOf = remembered((text: string, columns) =>
    wrapLines(/^(diff --git|--- )/m.test(text) ? diffLines(text) : [{ text }], columns),
  );
  const title = titled([kind, path ?? id].join(' · '));
  return {
    matters: () => false,
    async read(call) {
      content ??= (await call('artifacts.get', { artifact_id: id })).artifact.content;
    },
    sections: () => [
      { panes: [({ columns, rows }) => ({ title, ...scroller.draw(linesOf(content ?? '', columns), rows) })] },
    ],
    bindings: () => [hint('↑↓ scroll'), ...scroller.bindings()],
  };
}
